# The settings of the compact model, and of `train --start`:
#   torchrun --nproc-per-node 2 -m vln_robot train --config config/train_compact.yaml --output runs/compact
# Change one with `--set dagger.rounds=0`, or copy this file and pass it as `--config`.

seed: 0

architecture:                # what is left out is as in VLN-CE's CMA
  policy: cma                # or seq2seq, with `bidirectional: false`
  pooling: mean              # of several wordings: mean, max, concat or separate
  without: nothing           # vision or language, for baselines
  rgb: {image_size: 96, block: basic, stages: [2, 2, 2], compress_to: 50, grid: [3, 6]}
  depth: {image_size: 96, block: basic, stages: [1, 2], planes: 32, compress_to: 16, grid: [6, 6]}
  normalize_rgb: true
  word_size: 64
  text_size: 96
  rgb_size: 96
  depth_size: 128
  position_size: 32
  action_size: 32
  state_size: 256
  state_rnn: LSTM            # one of VLN-CE's options; on a CPU it trains faster than a GRU

perception:                  # the encoders learn the simulator's labels first, and are then frozen
  imagenet: timm/resnet18.tv_in1k   # on Hugging Face, or a folder; "" starts from random weights
  steps: 5000
  batch: 64
  rate: 0.002

words:
  model: sentence-transformers/all-mpnet-base-v2   # gives the word vectors; "" for random ones
  widen: true                # to words that training never used
  wordnet: /usr/share/wordnet   # Debian's wordnet-base, for rare synonyms; "" to do without
  casual: 0.5                # the share of wordings in a terser, looser voice than the splits have
  noise: 0.3                 # the most of a wording's minor words that training spoils

imitation:                   # the oracle drives
  episodes: 16000
  steps: 6000
  slips: 0.03                # how often it starts a few wrong steps, so that recovery is learnt

dagger:                      # the navigator and the oracle share the driving; all data is kept
  rounds: 4
  bumps: 0.06                # how often it drives on into something close ahead, to learn to recover
  episodes: 1000             # in each round, on new routes in new houses
  steps: 1100                # in each round

loss:
  inflection: 2.0            # the weight of a step at which the oracle's action changes
  progress: 1.0              # the progress monitor
  bearing: 0.5               # predicting where the next doorway or the goal is
  attention: 0.1             # attending to the words about this room, and to that doorway or goal

wordings: 3                  # the most that are given together (LEO); 1 trains without it
batch: 48                    # episodes in a step, over all ranks
rate: 0.0015
decay: 0.25
dropout: 0.2
validation_episodes: 60      # of val_unseen, driven after each round, for the curves
