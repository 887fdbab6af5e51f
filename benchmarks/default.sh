#!/usr/bin/env bash
# Evaluates the default model for docs/results.md, into the folder $1; $2 is the folder of the
# outside homes. Name rows after those to do only them. It takes up where it was stopped.
# THREADS limits the cores that it uses, and MODEL names another model.
set -euo pipefail
out=${1:?a folder for the results} homes=${2:?the folder of routes_test.json.gz}
shift 2

outside="--data $homes/routes_test.json.gz" test="--split test --episodes 200"
low="--camera height=0.2" narrow="--camera hfov=60"
hard="--camera $(dirname "$0")/cameras/hard.yaml"
hard+=" --noise depth_sigma=0.003,holes=0.05,min_range_m=0.4,drift=0.02"
declare -A rows=(
  [outside]="$outside --each-wording"
  [outside_wrong_words]="$outside --each-wording --ablate language"
  [outside_turtlebot4]="$outside --each-wording --robot turtlebot4 --guard"
  [outside_low]="$outside $low"
  [outside_narrow]="$outside $narrow"
  [outside_hard]="$outside $hard"
  [test]=$test
  [wording]="--split test_wording --episodes 200"
  [short]="--split short --episodes 200"
  [low]="$test $low"
  [narrow]="$test $narrow"
  [hard]="$test $hard"
  [narrow_maml]="$test $narrow --adaptation maml"
  [narrow_affine]="$test $narrow --adaptation affine"
)

for name in ${@:-${!rows[@]}}; do
  read -ra options <<<"${rows[$name]}"
  echo "$name"
  [[ -d $out/$name ]] ||
    python -m vln_robot evaluate "${options[@]}" --model "${MODEL:-default}" \
      --threads "${THREADS:-2}" --output "$out/$name"
done
