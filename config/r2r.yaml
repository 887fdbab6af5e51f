# The settings of `vln-robot r2r train`, sized for two cores. The paper's LSTMs have 512 units.

seed: 0
agent: follower        # or monitor (Self-Monitoring), or envdrop
leo: false             # train on all of a route's instructions at once
pooling: mean          # or max, concat, or separate (an encoder for each of three)
a2c: false             # reinforcement learning beside imitation
features: labels       # or none, or the path of the ResNet TSV

word_size: 64
text_size: 64          # in each direction
state_size: 128

steps: 1200
batch: 48              # routes; without leo, each comes with one of its instructions
rate: 0.004
decay: 0.1
dropout: 0.2
feature_dropout: 0.3   # for envdrop, the same channels throughout an episode
word_dropout: 0.05
alone: 0.3             # the share of leo's batches that have one instruction a route
sampled: 0.15          # the share of batches in which a follower or monitor takes its own samples
mirrored: 0            # the share of batches that have left and right swapped, in words and views

held_out: 6            # buildings of train, on which the checkpoint is chosen
checks: 4

# LEO+: a speaker writes three instructions for each of this many new routes.
augment: {routes: 0, speaker_steps: 2000, temperature: 0.7}
