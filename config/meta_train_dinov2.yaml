# The settings of `vln-robot meta-train` for a model on DINOv2; these made the default model's
# adapted encoders. meta_train.yaml explains each. DINOv2 stays frozen, so only its head learns, and
# the depth encoder goes on from the compact model's.

seed: 0
cameras: []
drawn: {count: 60, height: [0.12, 2.0], hfov: [40, 140], pitch: [-25, 20]}
walks: 40
inherit_depth: compact
decision_loss: 0.1
inner: {shots: 3, steps: 10, rgb_rate: 0.0002, depth_rate: 0.0005}
maml:
  rgb: {steps: 400, batch: 32, rate: 0.0005, meta_every: 10, first_order: true}
  depth: {steps: 300, batch: 32, rate: 0.0003, meta_every: 10, first_order: true}
affine:
  rgb: {steps: 400, batch: 32, rate: 0.0005, meta_every: 10, spread: 0.1}
  depth: {steps: 300, batch: 32, rate: 0.0003, meta_every: 10, spread: 0.1}
auto:
  rgb: {steps: 400, batch: 32, rate: 0.0003, meta_every: 20, first_order: true}
  depth: {steps: 300, batch: 32, rate: 0.0003, meta_every: 20, first_order: true}
