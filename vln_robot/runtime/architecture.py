"""The sizes of a navigator's networks. The defaults are VLN-CE's CMA."""

import math
from typing import Annotated, Literal

import msgspec

from vln_robot.core.settings import Record
from vln_robot.mapping import map_features

Size = Annotated[int, msgspec.Meta(ge=1, le=4096)]
SizeOrNone = Annotated[int, msgspec.Meta(ge=0, le=4096)]
Rnn = Literal["GRU", "LSTM"]
Pooling = Literal["mean", "max", "concat", "separate"]
COLOUR_CHANNELS = 10  # beside DINOv2's detections
LOCAL_MAP_FEATURES = map_features.SIZE
MEMORY_SUMS = 3  # that a grounded navigator keeps of each channel: a weight, and a weighted x and y
WORDING_SLOTS = 3  # of `concat` and `separate`


class Trunk(Record, frozen=True, kw_only=True):
    image_size: Size  # the side of the square image that goes in
    block: Literal["basic", "bottleneck", "dinov2"] = "bottleneck"  # a ResNet's, or DINOv2-small
    stages: Annotated[tuple[Size, ...], msgspec.Meta(min_length=1, max_length=4)] = (3, 4, 6, 3)
    planes: Size = 64
    norm_groups: SizeOrNone = 0  # GroupNorm with this many groups; 0 is BatchNorm
    compress_to: SizeOrNone = 0  # channels of a last convolution; 0 for none
    grid: tuple[Size, Size] = (4, 4)  # rows and columns of the feature map

    @property
    def trunk_channels(self) -> int:
        return (self.planes << len(self.stages) - 1) * (4 if self.block == "bottleneck" else 1)

    @property
    def channels(self) -> int:
        colours = COLOUR_CHANNELS if self.block == "dinov2" else 0
        return (self.compress_to or self.trunk_channels) + colours

    @property
    def cells(self) -> int:
        return self.grid[0] * self.grid[1]


class Architecture(Record, frozen=True, kw_only=True):
    policy: Literal["cma", "seq2seq"] = "cma"
    rgb: Trunk = Trunk(image_size=224)
    depth: Trunk = Trunk(image_size=256, planes=32, norm_groups=16, compress_to=128)
    normalize_rgb: bool = False  # by ImageNet's mean and deviation
    word_size: Size = 50
    text_size: Size = 128  # in each direction
    text_rnn: Rnn = "LSTM"
    bidirectional: bool = True
    pooling: Pooling = "mean"  # of several wordings
    rgb_size: Size = 256
    depth_size: Size = 128
    position_size: Size = 64
    action_size: SizeOrNone = 32  # the previous action's embedding; 0 for a Seq2Seq without it
    map_size: SizeOrNone = 0  # the local map's embedding; 0 for a navigator that has no such map
    state_size: Size = 512
    state_rnn: Rnn = "GRU"
    grounding_heads: Annotated[int, msgspec.Meta(ge=0, le=64)] = 0  # that tie words to things
    judges_route: bool = False  # it says whether what it has seen fits the words
    mirrored: bool = False  # it also decides on the run's mirror image, and takes the mean
    without: Literal["nothing", "vision", "language"] = "nothing"  # for baselines

    def __post_init__(self) -> None:
        if self.grounding_heads and not (self.policy == "cma" and self.map_size):
            raise ValueError("grounding_heads needs the policy cma, and a map_size")

    @property
    def views(self) -> int:
        """The batch of a decision."""
        return 2 if self.mirrored else 1

    @property
    def rnn_rows(self) -> int:
        return (2 if self.policy == "cma" else 1) * (2 if self.state_rnn == "LSTM" else 1)

    @property
    def state_rows(self) -> int:
        """How many vectors of `state_size` are carried from step to step."""
        sums = MEMORY_SUMS * self.rgb.channels if self.grounding_heads else 0
        return self.rnn_rows + math.ceil(sums / self.state_size)

    @property
    def state_shape(self) -> tuple[int, int, int]:
        """In a decision."""
        return self.state_rows, self.views, self.state_size

    @property
    def read_size(self) -> int:
        """Of a word, once it has been read in its sentence."""
        return self.text_size * (2 if self.bidirectional else 1)

    @property
    def has_slots(self) -> bool:
        """Whether the network takes exactly `WORDING_SLOTS` wordings."""
        return self.pooling in ("concat", "separate")
