"""Where each of the local map's features lies in their vector, and its unit."""

import numpy as np

HEADINGS, BEAMS = 24, 48  # of the rings, anticlockwise from straight ahead
BLOCKED_AHEAD = HEADINGS  # 1 if a forward step would hit something
NEARNESS = slice(3 * HEADINGS, 3 * HEADINGS + BEAMS)  # exp(-range / NEAR_M) along each beam
TURN = NEARNESS.stop, NEARNESS.stop + 1  # the sine and cosine of the turn since the start
START = NEARNESS.stop + 4, NEARNESS.stop + 5  # how far ahead and to the left it lies, in WAY_M
NEAR_M, WAY_M = 1.5, 5.0
_ODOMETRY_SIGNS = (-1, 1, -1, -1, 1, -1, 1, 1)  # in a mirror
SIZE = NEARNESS.stop + len(_ODOMETRY_SIGNS)


def mirrored(features: np.ndarray) -> np.ndarray:
    """(..., SIZE) as they would be with left and right swapped."""
    return features[..., _MIRROR] * _SIGNS.astype(features.dtype)


def _mirror_order() -> np.ndarray:
    sizes = (HEADINGS, HEADINGS, HEADINGS, BEAMS)
    rings = [sum(sizes[:k]) + -np.arange(size) % size for k, size in enumerate(sizes)]
    return np.concatenate([*rings, np.arange(sum(sizes), SIZE)])


_MIRROR = _mirror_order()
_SIGNS = np.concatenate([np.ones(SIZE - len(_ODOMETRY_SIGNS)), _ODOMETRY_SIGNS])
