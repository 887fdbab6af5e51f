"""The settings of a training run. `config/train.yaml` explains each."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_yaml, reading
from vln_robot.core.settings import Record, Share
from vln_robot.runtime.architecture import WORDING_SLOTS, Architecture
from vln_robot.sim.routes.splits import MAX_SEED
from vln_robot.train.labels import DETECTIONS, FIRST_DETECTIONS

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=1, le=4_000_000)]
CountOrNone = Annotated[int, msgspec.Meta(ge=0, le=100_000)]
Weight = Annotated[float, msgspec.Meta(ge=0, le=100)]
_FOR_DINOV2 = {"inherit", "detector", "encoded"}


class PerceptionConfig(Record, frozen=True, kw_only=True):
    imagenet: str
    steps: Count
    batch: Count
    rate: Share


class WordsConfig(Record, frozen=True, kw_only=True):
    model: str
    widen: bool
    wordnet: str
    noise: Share
    casual: Share

    def __post_init__(self) -> None:
        if self.widen and not self.model:
            raise ValueError("widening the vocabulary needs words.model")


class ImitationConfig(Record, frozen=True, kw_only=True):
    episodes: Count
    steps: Count
    slips: Share


class DaggerConfig(Record, frozen=True, kw_only=True):
    rounds: CountOrNone
    bumps: Share
    episodes: Count
    steps: Count
    misled: Share = 0.0
    first_round: CountOrNone = 0


class DetectorConfig(Record, frozen=True, kw_only=True):
    furniture: str
    textures: str
    pictures: Count
    steps: Count
    batch: Count
    rate: Share

    def check_folders(self) -> None:
        """At once, though they are read only late in a run."""
        for folder in (self.furniture, self.textures) if self.furniture else ():
            if not Path(folder).expanduser().is_dir():
                raise InputError(
                    f"there is no folder {folder}: see `detector` in config/train.yaml, or train "
                    'on our own shapes with --set detector.furniture=""'
                )


class EncodedConfig(Record, frozen=True, kw_only=True):
    """Rounds of DAgger with the real RGB encoder, after those on the renderer's labels."""

    rounds: Count
    episodes: Count
    steps: Count


class LossConfig(Record, frozen=True, kw_only=True):
    inflection: Weight
    progress: Weight
    bearing: Weight
    attention: Weight
    on_route: Weight = 0.0


class TrainConfig(Record, frozen=True, kw_only=True):
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]
    architecture: Architecture
    inherit: str = ""
    interiors: Share = 0.0
    perception: PerceptionConfig | None = None
    detector: DetectorConfig | None = None
    words: WordsConfig
    imitation: ImitationConfig
    dagger: DaggerConfig
    encoded: EncodedConfig | None = None
    loss: LossConfig
    wordings: Annotated[int, msgspec.Meta(ge=1, le=WORDING_SLOTS)]
    batch: Count
    rate: Share
    decay: Share
    dropout: Share
    validation_episodes: CountOrNone
    confidence_episodes: CountOrNone = 0

    def check_new_network(self) -> None:
        """What a network needs if it isn't taken from a bundle."""
        network = self.architecture
        pretrained = network.rgb.block == "dinov2"
        if network.rgb.compress_to != (
            labels := len(DETECTIONS) if pretrained else FIRST_DETECTIONS
        ):
            raise InputError(f"architecture.rgb.compress_to must be {labels}, one for each label")
        given = {name for name in _FOR_DINOV2 | {"perception"} if getattr(self, name)}
        if given != (needed := _FOR_DINOV2 if pretrained else {"perception"}):
            raise InputError(
                f"an RGB encoder of the block {network.rgb.block} needs the settings "
                f"{', '.join(sorted(needed))}, and these have {', '.join(sorted(given)) or 'none'}"
            )
        side = -(-network.depth.image_size // (4 << len(network.depth.stages)))
        if network.depth.grid != (side, side):
            raise InputError(f"architecture.depth.grid must be [{side}, {side}] at this size")
        if network.policy == "seq2seq" and network.bidirectional:
            raise InputError("a seq2seq reads one way: set architecture.bidirectional to false")

    def oracle_share(self, round_: int) -> float:
        """How often the oracle acts in a round of DAgger, counted from 0."""
        return 0.75 ** (self.dagger.first_round + round_ + (self.architecture.policy == "cma"))


def read_config(path: Path, shape: type[T], changes: Sequence[str] = ()) -> T:
    """The file's settings, with changes such as `dagger.rounds=0` applied."""
    settings = read_yaml(path, dict[str, Any], "training settings")
    with reading(path, "training settings"):
        for change in changes:
            keys, equals, value = change.partition("=")
            *parents, key = keys.strip().split(".")
            section: Any = settings
            for parent in parents:
                section = section.get(parent) if isinstance(section, dict) else None
            if not (equals and isinstance(section, dict)):
                raise InputError(
                    f"{change!r} is no change to a setting: write one as dagger.rounds=0"
                )
            section[key] = msgspec.yaml.decode(value)
        return msgspec.convert(settings, shape, strict=False)
