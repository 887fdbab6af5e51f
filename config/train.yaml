seed: 0
inherit: compact
interiors: 0.72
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
  map_size: 96
  state_size: 256
  state_rnn: LSTM
  judges_route: true
detector: {furniture: /usr/share/sweethome3d/furniture, textures: ../shared/data/textures, pictures: 8000, steps: 2500, batch: 64, rate: 0.003}
words:
  model: sentence-transformers/all-MiniLM-L12-v2
  widen: true
  wordnet: /usr/share/wordnet
  casual: 0.4
  noise: 0.25
imitation: {episodes: 1500, steps: 500, slips: 0.03}
dagger: {rounds: 7, first_round: 2, bumps: 0.015, misled: 0.05, episodes: 1500, steps: 1000}
encoded: {rounds: 1, episodes: 400, steps: 800}
loss: {inflection: 2.0, progress: 1.0, bearing: 0.5, attention: 0.1, on_route: 0.4}
wordings: 3
batch: 32
rate: 0.001
decay: 0.15
dropout: 0.12
validation_episodes: 0
