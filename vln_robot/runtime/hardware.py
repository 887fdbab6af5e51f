"""What ONNX Runtime can do on this computer."""

import ctypes
from functools import cache

import numpy as np
import onnxruntime as ort

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
# The graph MatMulInteger(uint8[4,64] a, int8[64,16] b), since importing onnx would cost 15 MB.
_PRODUCT = bytes.fromhex(
    "08083a5e0a1a0a01610a0162120163220d4d61744d756c496e74656765723a001201675a130a0161120e0a0c08"
    "0212080a0208040a0208405a130a0162120e0a0c080312080a0208400a02081062130a0163120e0a0c08061208"
    "0a0208040a02081042040a001011"
)


@cache
def int8_saturates() -> bool:
    """Whether the fast int8 kernels lose large products, as on an x86 without VNNI."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    factors = {"a": np.full((4, 64), 255, np.uint8), "b": np.full((64, 16), 127, np.int8)}
    (product,) = ort.InferenceSession(_PRODUCT, options, [CPU]).run(None, factors)
    return bool((product != 64 * 255 * 127).any())


def gpu_present() -> bool:
    """Whether there is a GPU to try. The GPU build lists its provider on any machine."""
    try:
        return CUDA in ort.get_available_providers() and ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False
