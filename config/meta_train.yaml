# The settings of `vln-robot meta-train`; these made the compact model's adapted encoders.
# A model on DINOv2 gets meta_train_dinov2.yaml instead.

seed: 0

# The cameras to train on: those listed, such as [{height: 0.5}, {hfov: 120}], and some drawn at
# random. Drawn ones are square, 4:3 or 16:9; half are pitched, and half have noise and drift.
cameras: []
drawn: {count: 150, height: [0.12, 2.0], hfov: [40, 140], pitch: [-25, 20]}
walks: 400             # each in another house; it gives 24 poses, each seen by three cameras

inherit_depth: ""      # a model with the same depth encoder, whose adapted ones are the start
decision_loss: 0.0     # the weight of the KL divergence from the reference camera's actions

# MAML's inner loop, in training and on a new camera. The paper's rates are both 0.0002.
inner: {shots: 3, steps: 10, rgb_rate: 0.0002, depth_rate: 0.001}

# For each method and encoder:
#   steps, batch, rate   of Adam
#   meta_every           every nth step is a meta-step, and the others plain; 1 is the paper's
#   first_order          MAML leaves out the second derivatives
#   spread               of the affine layers at the start; 0 leaves them out
maml:
  rgb: {steps: 600, batch: 32, rate: 0.001, meta_every: 10, first_order: true}
  depth: {steps: 5000, batch: 32, rate: 0.002, meta_every: 10}
affine:
  rgb: {steps: 600, batch: 32, rate: 0.001, meta_every: 10, spread: 0.1}
  depth: {steps: 5000, batch: 32, rate: 0.002, meta_every: 10, spread: 0.1}
auto:
  rgb: {steps: 2500, batch: 32, rate: 0.001, meta_every: 20, first_order: true}
  depth: {steps: 5000, batch: 32, rate: 0.001, meta_every: 20}
