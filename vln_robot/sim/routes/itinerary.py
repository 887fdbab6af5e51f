"""What there is to say about a way through a home of generator 2. A side is +1 for left."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Landmark:
    """A piece of furniture, or a room that is seen through its door."""

    kind: str
    colour: str
    side: int = 0
    is_room: bool = False
    holds: str = ""  # something that is in the room, or on the furniture


@dataclass(frozen=True)
class Stretch:
    """A turn, and the straight walk after it."""

    turn_rad: float
    length_m: float
    passes: tuple[Landmark, ...] = ()
    at_wall: bool = False  # it goes on until a wall is near
    enters: str = ""  # another part of an open plan


@dataclass(frozen=True)
class Doorway:
    turn_rad: float  # from the last stretch
    bearing_rad: float  # from where the room was entered
    wide: bool
    into: Landmark
    ordinal: int  # among the doors on that side; 0 where people would count differently
    only_way: bool  # there is no other way on
    only_such_room: bool
    beside: Landmark | None = None
    before: Landmark | None = None  # a room whose door would come next
    opposite: Landmark | None = None


@dataclass(frozen=True)
class Passage:
    """The part of a route between two doorways."""

    room: Landmark
    stretches: tuple[Stretch, ...]
    doorway: Doorway | None  # None in the last


EndingKind = Literal["near", "before", "past", "inside", "doorway", "outside", "middle", "end"]


@dataclass(frozen=True)
class Ending:
    kind: EndingKind
    room: Landmark
    at: Landmark | None = None
    also: Landmark | None = None  # the next nearest thing
    between: bool = False


@dataclass(frozen=True)
class Itinerary:
    passages: tuple[Passage, ...]
    ending: Ending
    facing: Landmark | None  # at the start
    handedness: int = 1  # -1 swaps left and right

    def mirrored(self) -> Itinerary:
        return replace(self, handedness=-self.handedness)
