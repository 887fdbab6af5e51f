"""Where each of the local map's features lies in their vector, and its unit."""

HEADINGS, BEAMS = 24, 48  # of the rings, anticlockwise from straight ahead
BLOCKED_AHEAD = HEADINGS  # 1 if a forward step would hit something
NEARNESS = slice(3 * HEADINGS, 3 * HEADINGS + BEAMS)  # exp(-range / NEAR_M) along each beam
TURN = NEARNESS.stop, NEARNESS.stop + 1  # the sine and cosine of the turn since the start
START = NEARNESS.stop + 4, NEARNESS.stop + 5  # how far ahead and to the left it lies, in WAY_M
SIZE = NEARNESS.stop + 8
NEAR_M, WAY_M = 1.5, 5.0
