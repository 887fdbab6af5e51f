"""The values that options can take. `--help` imports this, so it imports nothing."""

SHIPPED_MODELS = ("default", "compact")
DEVICES = ("auto", "cpu", "cuda")
PRECISIONS = ("auto", "fp32", "fp16", "int8")
BACKENDS = ("onnx", "tensorrt", "torch")
ADAPTATIONS = ("none", "finetune", "maml", "affine", "reproject", "auto")
FEW_SHOT = ("finetune", "maml")  # the adaptations that can't do without samples
METHODS = ("maml", "affine", "auto")  # of meta-training
WORLDS = ("embedded", "habitat")
