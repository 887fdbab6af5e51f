# A recipe of the default model's size; models/README.md says how its weights were made.
# train_compact.yaml explains the settings that have no comment here.
#   torchrun --nproc-per-node 2 -m vln_robot train --output runs/default
# Change one with `--set dagger.rounds=0`, or copy this file and pass it as `--config`.

seed: 0
inherit: compact             # the model whose depth encoder, words and policy are the start
interiors: 0.72              # the share of houses from generator 2

architecture:
  policy: cma
  pooling: mean
  without: nothing
  rgb: {image_size: 126, block: dinov2, compress_to: 61, grid: [3, 6]}
  depth: {image_size: 96, block: basic, stages: [1, 2], planes: 32, compress_to: 16, grid: [6, 6]}
  normalize_rgb: true
  word_size: 64
  text_size: 96
  rgb_size: 96
  depth_size: 128
  position_size: 32
  action_size: 32
  map_size: 96               # of the local map's embedding
  state_size: 256
  state_rnn: LSTM
  grounding_heads: 4         # of attention that ties a word to the thing that it names
  mirrored: true             # a decision is the mean of the real run's and its mirror image's
  judges_route: true         # it learns whether what it sees fits the words, for its confidence

detector:                    # a linear head on frozen DINOv2 learns the renderer's labels
  furniture: /usr/share/sweethome3d/furniture   # Debian's sweethome3d-furniture; "" for our own shapes
  textures: ../shared/data/textures   # images, and an index.json with each one's file, name, category and width_m
  pictures: 6400
  steps: 2500
  batch: 64
  rate: 0.003

words:
  model: sentence-transformers/all-MiniLM-L12-v2
  widen: true
  wordnet: /usr/share/wordnet
  casual: 0.4
  noise: 0.25

imitation: {episodes: 1500, steps: 500, slips: 0.03}

dagger:                      # these rounds and the imitation see spoilt labels, not DINOv2
  rounds: 10
  first_round: 2             # the oracle's share starts as low as in this round, since the policy is inherited
  bumps: 0.015
  misled: 0.05               # the share of drives on another route's words
  episodes: 1500
  steps: 1100

encoded: {rounds: 1, episodes: 800, steps: 2800}   # the last rounds, through the real encoder

loss: {inflection: 2.0, progress: 1.0, bearing: 0.5, attention: 0.1, on_route: 0.4}
wordings: 3
batch: 32
rate: 0.001
decay: 0.1
dropout: 0.08
validation_episodes: 0
confidence_episodes: 200     # of the validation episodes, that the confidence is fitted to
