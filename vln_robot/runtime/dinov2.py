"""DINOv2-small (Oquab et al. 2023), from its published file to the weights that our graph takes."""

from __future__ import annotations

import cv2
import numpy as np
import safetensors.numpy

from vln_robot.runtime.pretrained import Pretrained

SOURCE = Pretrained(
    model="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    file="model.safetensors",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
PREFIX = "rgb.backbone."
PATCH, WIDTH, HEADS, BLOCKS = 14, 384, 6, 12
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_PUBLISHED_SIDE = 37  # patches


def backbone_weights(source: Pretrained, image_size: int) -> dict[str, np.ndarray]:
    """Under their names in a bundle.

    Whatever is constant at run time is worked into the matrices: the pixels' normalisation, the
    layer scales, the queries' scale, and the positions at this size.
    """
    published = safetensors.numpy.load(source.read())

    def layer(name: str) -> tuple[np.ndarray, np.ndarray]:
        return published[f"{name}.weight"], published[f"{name}.bias"]

    kernel, bias = layer("embeddings.patch_embeddings.projection")
    kernel = kernel.transpose(0, 2, 3, 1) / _DEVIATION
    layers = {
        "patches": (kernel.reshape(WIDTH, -1) / 255, bias - (kernel * _MEAN).sum((1, 2, 3))),
        "norm": layer("layernorm"),
    }
    for k in range(BLOCKS):
        theirs, ours = f"encoder.layer.{k}", f"blocks.{k}"
        query, key, value = (
            layer(f"{theirs}.attention.attention.{name}") for name in ("query", "key", "value")
        )
        query = query[0] * (WIDTH // HEADS) ** -0.5, query[1] * (WIDTH // HEADS) ** -0.5
        weights, biases = zip(query, key, value, strict=True)
        layers[f"{ours}.qkv"] = np.concatenate(weights), np.concatenate(biases)
        layers[f"{ours}.expand"] = layer(f"{theirs}.mlp.fc1")
        for n, name, own in ((1, "attention.output.dense", "mix"), (2, "mlp.fc2", "contract")):
            weight, bias = layer(f"{theirs}.{name}")
            scale = published[f"{theirs}.layer_scale{n}.lambda1"]
            layers[f"{ours}.{own}"] = weight * scale[:, None], bias * scale
            layers[f"{ours}.norm{n}"] = layer(f"{theirs}.norm{n}")
    positions, side = published["embeddings.position_embeddings"][0], image_size // PATCH
    grid = positions[1:].reshape(_PUBLISHED_SIDE, _PUBLISHED_SIDE, WIDTH).transpose(2, 0, 1)
    resized = [cv2.resize(plane, (side, side), interpolation=cv2.INTER_CUBIC) for plane in grid]
    named = {
        "positions": np.reshape(resized, (WIDTH, -1)).T,
        "summary": published["embeddings.cls_token"][0] + positions[:1],
    }
    for name, (weight, bias) in layers.items():
        named |= {f"{name}.weight": weight, f"{name}.bias": bias}
    return {PREFIX + name: np.ascontiguousarray(w, np.float32) for name, w in named.items()}
