#!/usr/bin/env bash
# Evaluates the compact model for docs/compact.md, into the folder $1. Name rows after it to do
# only those. It takes up where it was stopped. THREADS limits the cores that it uses.
set -euo pipefail
out=${1:?a folder for the results} here=$(dirname "$0")
shift

test="--split test --episodes 500"
declare -A rows=(
  [val]="--split val_unseen --episodes 300"
  [val_wrong_words]="--split val_unseen --episodes 300 --ablate language"
  [one]=$test
  [three]="$test --instructions 3"
  [likeliest]="$test --instructions 3 --combine likeliest"
  [wording]="--split test_wording --episodes 500"
  [free_form]="--data $here/free_form.json"
  [wrong_words]="$test --ablate language"
  [random]="$test --agent random"
)

for name in ${@:-${!rows[@]}}; do
  read -ra options <<<"${rows[$name]}"
  echo "$name"
  [[ -d $out/$name ]] ||
    python -m vln_robot evaluate "${options[@]}" --model compact --precision fp32 \
      --threads "${THREADS:-2}" --output "$out/$name"
done
