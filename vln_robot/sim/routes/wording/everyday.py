"""Puts an itinerary into words, as people do at home."""

from __future__ import annotations

import math
from random import Random

from vln_robot.sim.houses.plan import HALLWAY
from vln_robot.sim.interiors.colours import COLOURS, PLAIN
from vln_robot.sim.routes.itinerary import Doorway, Ending, Itinerary, Landmark, Passage, Stretch
from vln_robot.sim.routes.wording.everyday_phrases import (
    COLOUR_NAMES,
    FILLERS,
    JOINTS,
    MORE_NAMES,
    NUMBERS,
    PATTERNS,
)
from vln_robot.sim.routes.wording.names import NAMES
from vln_robot.sim.routes.wording.phrases import ORDINALS
from vln_robot.sim.routes.wording.speaker import WHOLE_ROUTE, Speaker, Style, Wording, side_name

_ROOMS = [HALLWAY, "living room", "kitchen", "dining room", "bedroom", "bathroom", "office"]
_THINGS = sorted({*NAMES, *MORE_NAMES} - {*_ROOMS, "laundry room", "gym", "empty room", "porch"})
_SIDEWAYS_RAD = math.radians(50)


class EverydaySpeaker(Speaker):
    """A `mistaken` one gives the right turns, but the rooms and furniture of another home."""

    joints = JOINTS

    def __init__(self, rng: Random, *, mistaken: bool = False) -> None:
        style = Style("turns", rng.uniform(0.8, 1.1), rng.uniform(0.4, 1.1), rng.uniform(0.1, 0.9))
        super().__init__(style, rng, False)
        self._colourful, self._mistaken = rng.choice([0, 0.3, 0.6, 0.9]), mistaken
        self._handedness, self._last_side = 1, ""

    def tell(self, itinerary: Itinerary) -> Wording:
        self._handedness, self._last_side = itinerary.handedness, ""
        passages, ending = itinerary.passages, itinerary.ending
        clauses = [(WHOLE_ROUTE, text) for text in self._opening(ending)]
        for index, passage in enumerate(passages):
            named_in_ending = ending.kind == "doorway" and index == len(passages) - 2
            if named_in_ending and passage.doorway and self.chance(0.6):
                said = self._walk(passage, itinerary, first=index == 0)
                clauses += [(index, text) for text in said + self._halt_in(passage.doorway)]
                return self.write(clauses)
            clauses += [(index, text) for text in self._passage(passage, itinerary, index == 0)]
        if ending.kind != "inside" or len(clauses) < 2 or self.chance(0.65):
            clauses.append((len(passages) - 1, self._stop(ending)))
        if self.chance(0.05):
            clauses.insert(self.rng.randint(1, len(clauses)), (WHOLE_ROUTE, self._filler("aside")))
        return self.write(clauses)

    def say(self, pattern: str, **facts: str) -> str:
        self._last_side = facts.get("side", self._last_side) if "pass" not in pattern else ""
        return self.fill(PATTERNS[pattern], FILLERS | facts)

    def _filler(self, name: str) -> str:
        return self.pick(FILLERS[name])

    def _side(self, sign: float) -> str:
        return side_name(sign * self._handedness)

    def _name(self, mark: Landmark) -> str:
        kind, colour, holds = mark.kind, mark.colour, mark.holds
        if self._mistaken and kind != HALLWAY:
            kind = self.rng.choice(_ROOMS[1:] if mark.is_room else _THINGS)
            colour, holds = self.rng.choice(COLOURS), ""
        usual = kind in NAMES and (kind not in MORE_NAMES or self.chance(0.5))
        name = self.pick(NAMES[kind] if usual else MORE_NAMES[kind])
        dull = mark.is_room and (colour in PLAIN or (kind == HALLWAY and self.chance(0.7)))
        if colour and not dull and self.chance(self._colourful * (1 if mark.is_room else 0.6)):
            name = "room" if mark.is_room and kind != HALLWAY and self.chance(0.3) else name
            name = f"{self.pick(COLOUR_NAMES[colour])} {name}"
        elif holds and self.chance(0.12 if mark.is_room else 0.4):
            name = "room" if mark.is_room and kind != HALLWAY and self.chance(0.6) else name
            name = f"{name} with the {self._name(Landmark(holds, ''))}"
        return f"{self._filler('looks')} {name}" if self.chance(0.1) else name

    def _opening(self, ending: Ending) -> list[str]:
        said = [self._filler("chat")] if self.chance(0.05) else []
        if self.chance(0.08):
            facts = {"room": self._name(ending.room), "thing": self._name(ending.at or ending.room)}
            said.append(self.say("destination thing" if ending.at else "destination", **facts))
        return said

    def _passage(self, passage: Passage, itinerary: Itinerary, first: bool) -> list[str]:
        doorway = passage.doorway
        if not doorway:
            return self._walk(passage, itinerary, first=first)
        facts = {"room": self._name(passage.room), "next": self._name(doorway.into)}
        facts |= {"doorway": FILLERS["gap" if doorway.wide else "doorway"]}
        if brief := self._in_a_word(passage, doorway, facts, first):
            return brief
        said = self._walk(passage, itinerary, first=first)
        return said + self._through(passage, doorway, facts, told_way=bool(said))

    def _in_a_word(
        self, passage: Passage, doorway: Doorway, facts: dict[str, str], first: bool
    ) -> list[str]:
        """One clause for the whole passage, where its doorway is in plain sight."""
        bearing, length_m = doorway.bearing_rad, sum(one.length_m for one in passage.stretches)
        facts = facts | {"side": self._side(bearing)}
        hallway = passage.room.kind == HALLWAY
        if hallway and not first and length_m < 1.5:
            net = doorway.turn_rad + sum(one.turn_rad for one in passage.stretches)
            if abs(net) < 0.3 and self.chance(0.7):
                return [self.say("across" if abs(bearing) < 0.4 else "across side", **facts)]
        if len(passage.stretches) > 1 or (hallway and length_m > 0.8):
            return []
        if passage.stretches and self.chance(0.7):
            return []
        if abs(bearing) < 0.5:
            return []
        if doorway.into.kind != HALLWAY and abs(bearing) < 2.4 and self.chance(0.7):
            return [self.say("turn into", **facts)]
        said = [self.say("door behind" if abs(bearing) > 2.4 else "door on side", **facts)]
        return [*said, self.say("into", **facts)] if self.chance(0.4) else said

    def _walk(self, passage: Passage, itinerary: Itinerary, *, first: bool) -> list[str]:
        said: list[str] = []
        room, previous = passage.room, None
        for stretch in passage.stretches:
            at_start = first and previous is None
            only_way = passage.doorway and passage.doorway.only_way
            if at_start and itinerary.facing and abs(stretch.turn_rad) > 1.3 and self.chance(0.15):
                pattern = "away" if abs(stretch.turn_rad) > 2.2 else "turn away"
                facts = {"thing": self._name(itinerary.facing)}
                said.append(self.say(pattern, side=self._side(stretch.turn_rad), **facts))
            elif not only_way or self.chance(0.85 if at_start else 0.35):
                said += self._turn(stretch, previous, room, at_start=at_start)
            said += self._stride(stretch, room)
            room = Landmark(stretch.enters, room.colour, is_room=True) if stretch.enters else room
            previous = stretch
        return said

    def _turn(
        self, stretch: Stretch, previous: Stretch | None, room: Landmark, *, at_start: bool
    ) -> list[str]:
        degrees = abs(math.degrees(stretch.turn_rad)) + self.rng.gauss(0, 6)
        facts = {"side": self._side(stretch.turn_rad), "room": self._name(room)}
        hallway = room.kind == HALLWAY
        if degrees < 28:
            return [self.say("straight")] if self.chance(0.35 if at_start else 0.12) else []
        if not hallway and not self.chance(self.style.turns - (0.4 if degrees < 55 else 0.05)):
            return []
        if degrees > 138:
            pattern = "around" if degrees > 158 or self.chance(0.6) else "around by side"
            pattern = pattern if at_start else "turn"
        elif previous and previous.at_wall and self.chance(0.5 if hallway else 0.15):
            pattern = "turn at end"
        elif previous and hallway and self.chance(0.45):
            pattern = "bend"
        elif previous and previous.passes and self.chance(0.35):
            pattern, facts["thing"] = "turn at", self._name(previous.passes[-1])
        elif degrees < 55 and self.chance(0.6):
            pattern = "slight"
        elif facts["side"] == self._last_side and self.chance(0.5):
            pattern = "again"
        else:
            pattern = "turn along" if hallway and self.chance(0.4) else "turn"
        return [self.say(pattern, **facts)]

    def _stride(self, stretch: Stretch, room: Landmark) -> list[str]:
        said, facts = [], {"room": self._name(room)}
        if stretch.length_m > 0.8 and self.chance(0.05):
            said.append(self.say("distance", far=self._distance(stretch.length_m)))
        elif room.kind == HALLWAY and self.chance(0.2 * stretch.length_m):
            far = stretch.at_wall and stretch.length_m > 2 and self.chance(0.5)
            said.append(self.say("to the end" if far else "along", **facts))
        elif stretch.length_m > 2.2 and self.chance(0.2):
            said.append(self.say("cross", **facts))
        if stretch.passes and self.chance(self.style.landmarks * min(1, stretch.length_m / 1.5)):
            said.append(self._passing(stretch.passes))
        if stretch.enters and self.chance(self.style.rooms):
            area = Landmark(stretch.enters, "", is_room=True)
            said.append(self.say("area", next=self._name(area)))
        return said

    def _distance(self, length_m: float) -> str:
        roughly = length_m * self.rng.uniform(0.85, 1.3) + 0.4
        in_steps = self.chance(0.3)
        count = min(10, max(1, round(roughly / (0.7 if in_steps else 1))))
        number = str(count) if self.chance(0.4) else NUMBERS[count - 1]
        return f"{number} {'steps' if in_steps else self._filler('unit')}"

    def _passing(self, marks: tuple[Landmark, ...]) -> str:
        if len(marks) > 1 and self.chance(0.4):
            one, other = (marks[k] for k in sorted(self.rng.sample(range(len(marks)), 2)))
            either_side = one.side != other.side and not (one.is_room or other.is_room)
            pattern = "between" if either_side and self.chance(0.6) else "pass two"
            return self.say(pattern, thing=self._name(one), other=self._name(other))
        mark = self.rng.choice(marks)
        if mark.is_room and self.chance(0.8):
            return self.say("skip" if self.chance(0.35) else "pass room", thing=self._name(mark))
        sides = {"side": self._side(mark.side), "away": self._side(-mark.side)}
        pattern = "pass on side" if self.chance(0.25) else "pass"
        return self.say(pattern, thing=self._name(mark), **sides)

    def _through(
        self, passage: Passage, doorway: Doorway, facts: dict[str, str], *, told_way: bool
    ) -> list[str]:
        to_hallway, from_hallway = doorway.into.kind == HALLWAY, passage.room.kind == HALLWAY
        named = self.chance(self.style.rooms) or (not told_way and not doorway.only_way)
        sideways = abs(doorway.turn_rad) > _SIDEWAYS_RAD
        if from_hallway and sideways:
            return self._off_the_hallway(passage, doorway, facts, named)
        if doorway.beside and not from_hallway and self.chance(0.3 * self.style.landmarks):
            said = [self.say("door by", thing=self._name(doorway.beside), **facts)]
            return [*said, self.say("into", **facts)] if named and not to_hallway else said
        if sideways and self.chance(0.3 if doorway.only_way else 0.8):
            side = self._side(doorway.turn_rad)
            return [self.say("turn into" if named else "turn in", side=side, **facts)]
        if from_hallway:
            return [self.say("straight into" if named else "straight out", **facts)]
        if to_hallway or doorway.only_way:
            return [self.say("out into" if named and self.chance(0.5) else "out", **facts)]
        return [self.say("into", **facts)]

    def _off_the_hallway(
        self, passage: Passage, doorway: Doorway, facts: dict[str, str], named: bool
    ) -> list[str]:
        last = passage.stretches[-1] if passage.stretches else Stretch(0, 0)
        facts = facts | {"side": self._side(doorway.turn_rad), "nth": ORDINALS[doorway.ordinal - 1]}
        clear = doorway.ordinal == 1 or (named and doorway.only_such_room)
        cues = ["nth"] * 3 if doorway.ordinal else []
        cues += ["after"] if last.passes else []
        cues += ["end"] if last.at_wall and last.length_m > 1.5 else []
        cues += [name for name in ("before", "opposite") if getattr(doorway, name)]
        cue = self.rng.choice(cues) if cues and self.chance(0.45 if clear else 0.9) else ""
        if cue == "nth":
            said = [self.say("nth into" if named else "nth", **facts)]
            return (
                [*said, self.say("not first")]
                if doorway.ordinal == 2 and self.chance(0.1)
                else said
            )
        pattern = "turn into" if named or not (cue or clear) else "turn in"
        if not cue:
            again = named and facts["side"] == self._last_side and last.length_m < 1.5
            return [self.say("again into" if again and self.chance(0.6) else pattern, **facts)]
        mark = last.passes[-1] if cue == "after" else getattr(doorway, cue, None)
        where = self.say(cue, thing=self._name(mark or passage.room), room=facts["room"])
        turn = self.say("next" if cue == "after" and self.chance(0.2) else pattern, **facts)
        return [f"{where}, {turn}" if self.chance(0.65) else f"{turn} {where}"]

    def _halt_in(self, doorway: Doorway) -> list[str]:
        said = self.say("doorway of", next=self._name(doorway.into))
        if abs(doorway.turn_rad) > _SIDEWAYS_RAD and self.chance(0.7):
            said += self.fill(" {on side}", {"side": self._side(doorway.turn_rad)})
        return [said]

    def _stop(self, ending: Ending) -> str:
        at, also = ending.at, ending.also
        facts = {"room": self._name(ending.room), "thing": self._name(at or ending.room)}
        facts |= {
            "other": self._name(also or ending.room),
            "side": self._side(at.side if at else 1),
        }
        patterns = {"before": "stop before", "past": "stop past", "doorway": "in doorway"}
        pattern = (patterns | {"end": "hall end"}).get(ending.kind, ending.kind)
        if at and ending.kind == "near":
            if ending.between and self.chance(0.5):
                return self.say("stop between", **facts)
            if at.kind == "rug":
                pattern = "on"
            elif at.side and self.chance(0.15):
                pattern = "near on side"
        said = self.say(pattern, **facts)
        if at and ending.kind == "outside" and self.chance(0.5):
            said += self.fill(" {on side}", facts)
        return f"{said}, {self.say('also', **facts)}" if also and self.chance(0.25) else said
