#!/usr/bin/env bash
# Trains the baselines of docs/compact.md at one small budget, on the encoders and the oracle's
# drives of the run in $1, and evaluates them. Name baselines after $2 to do only those.
# It takes up where it was stopped.
set -euo pipefail
main=${1:?the folder of the run that trained the compact model} out=${2:?a folder for the baselines}
shift 2

budget=(batch=24 imitation.episodes=6000 imitation.steps=1000 validation_episodes=0
        dagger.rounds=2 dagger.episodes=200 dagger.steps=300 words.widen=false)
declare -A changes=(
  [cma]=""
  [no_leo]="wordings=1"
  [no_dagger]="imitation.episodes=6400 imitation.steps=1600 dagger.rounds=0"
  [seq2seq]="architecture.policy=seq2seq architecture.bidirectional=false architecture.text_size=192"
  [no_vision]="architecture.without=vision"
  [no_language]="architecture.without=language"
)

for name in ${@:-${!changes[@]}}; do
  read -ra own <<<"${changes[$name]}"
  settings=("${budget[@]}" "${own[@]}")
  python -m vln_robot train --config "$(dirname "$0")/../config/train_compact.yaml" \
    --reuse "$main" --output "$out/$name" --threads 1 "${settings[@]/#/--set=}"
  for wordings in 1 3; do
    [[ $wordings == 1 || $name == cma || $name == no_leo ]] || continue
    result=$out/$name/test-$wordings
    [[ -d $result ]] || python -m vln_robot evaluate --model "$out/$name/bundle" --split test \
      --episodes 500 --precision fp32 --instructions $wordings --threads 1 --output "$result"
  done
done
