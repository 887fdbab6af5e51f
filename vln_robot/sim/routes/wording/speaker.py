"""Puts a route into words."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import ClassVar, NamedTuple

from vln_robot.sim.routes.route import Leg, Route
from vln_robot.sim.routes.wording.names import NAMES, TYPICAL
from vln_robot.sim.routes.wording.phrases import DOORS, ORDINALS, PATTERNS, WORDS

_SLOT = re.compile(r"{([a-z ]+)}")
WHOLE_ROUTE = -1


class Style(NamedTuple):
    """The cue that a speaker prefers, and how often each kind is mentioned when it isn't needed."""

    cue: str
    turns: float
    rooms: float
    landmarks: float


STYLES = (
    Style("turns", 1.0, 0.25, 0.1),
    Style("rooms", 0.7, 1.0, 0.1),
    Style("landmarks", 0.7, 0.3, 0.9),
)


@dataclass(frozen=True)
class Wording:
    pieces: tuple[tuple[int, str], ...]  # the text, in runs, each with the leg that it is about

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.pieces)


def describe(route: Route, rng: Random, *, held_out: bool = False) -> list[Wording]:
    """Three wordings in a random order: one by turns, one by rooms and one by landmarks."""
    return [word(route, style, rng, held_out=held_out) for style in rng.sample(STYLES, 3)]


def word(route: Route, style: Style, rng: Random, *, held_out: bool = False) -> Wording:
    return Speaker(style, rng, held_out).speak(route)


def training_words(*more: str) -> list[str]:
    """Every phrase outside `test_wording`, and those of more tables, with its slots left out."""
    tables = [*NAMES.values(), *WORDS.values(), *PATTERNS.values(), *DOORS.values(), *ORDINALS]
    phrases = [_SLOT.sub("", phrase) for table in (*tables, *more) for phrase in _choices(table)[0]]
    return [*phrases, "left right left-hand right-hand room with the . ! ?"]


@cache
def _choices(table: str) -> tuple[list[str], list[str]]:
    """The usual choices and the held-out ones."""
    choices = table.split("|")
    return [c for c in choices if c[0] != "~"], [c[1:] for c in choices if c[0] == "~"]


def side_name(sign: float) -> str:
    return "left" if sign > 0 else "right"


@dataclass
class Speaker:
    style: Style
    rng: Random
    held_out: bool
    joints: ClassVar[str] = WORDS["joint"]

    def speak(self, route: Route) -> Wording:
        brevity = {2: 0.3, 3: 0.05}.get(len(route.legs), 0) * route.goal_room_is_unique
        if self.style.cue == "rooms" and self.chance(brevity):
            room = NAMES[route.legs[-1].room]
            if route.target:
                goal = self.say("goal thing", room=room, thing=NAMES[route.target])
            else:
                goal = self.say("goal room", room=room)
            return self.write([(WHOLE_ROUTE, goal)])
        clauses = []
        for index, leg in enumerate(route.legs):
            said = (
                self.leave(leg, first=index == 0)
                if leg.next_room
                else self.arrive(leg, route.target)
            )
            if len(said) > 1 and self.chance(0.2 * self.style.rooms):
                said[0] = (
                    f"{self.say('inside' if index else 'start', room=NAMES[leg.room])}, {said[0]}"
                )
            clauses += [(index, clause) for clause in said]
        return self.write(clauses)

    def leave(self, leg: Leg, *, first: bool) -> list[str]:
        cues = leg.cues()
        cue = self.style.cue if self.style.cue in cues else cues[0]
        named = cue == "rooms" or self.chance(self.style.rooms)
        directed = cue == "turns" or self.chance(self.style.turns) or (first and self.chance(0.7))
        facts = {"room": NAMES[leg.room], "next": self.room_name(leg.next_room or "")}
        turn = self.rng.choice(leg.telling_turns() or leg.turns())
        which = None
        if leg.beside and (cue == "landmarks" or self.chance(self.style.landmarks)):
            which = self.fill(DOORS["beside"], {"thing": NAMES[leg.beside]})
        if leg.corridor:
            said = [self.turn(leg, turn)] if turn != "straight" or first or self.chance(0.4) else []
            said += self.maybe(self.say("along", **facts), 0.6)
            said += self.passing(leg)
            return said + self.corridor_exit(leg, facts, which, named, directed, cue == "turns")
        said = []
        if directed and (which or self.chance(0.8 if first else 0.55)):
            said.append(self.turn(leg, turn))
        elif directed:
            where = {"straight": "ahead", "around": "behind"}.get(turn, "on side")
            which = self.fill(DOORS[where], {"side": side_name(leg.bearing)})
        said += self.maybe(
            self.say("cross", **facts), 0.1 if first else 0.3 * self.style.rooms + 0.1
        )
        return [*said, *self.passing(leg), self.exit(facts, which, named)]

    def corridor_exit(
        self,
        leg: Leg,
        facts: dict[str, str],
        which: str | None,
        named: bool,
        directed: bool,
        needed: bool,
    ) -> list[str]:
        if not leg.side:
            if directed and (which or self.chance(0.5)):
                return [self.say("to the end", **facts), self.exit(facts, which, named)]
            return [self.exit(facts, self.fill(DOORS["end"], facts) if directed else which, named)]
        facts = {**facts, "side": side_name(leg.side), "nth": ORDINALS[leg.ordinal - 1]}
        if not (leg.ordinal and (needed or (directed and not which and self.chance(0.5)))):
            if which:
                side = self.fill(" {on side}", facts)
                return [self.exit(facts, which + side if directed else which, named)]
            return [
                self.say("into on side", **facts) if directed else self.exit(facts, None, named)
            ]
        skip = self.say("skip", **facts)
        said = self.maybe(skip, 0.15) if leg.ordinal == 2 else []
        if self.chance(0.35):
            return [*said, self.say("nth turning into" if named else "nth turning", **facts)]
        door = "last" if leg.last_on_side and leg.ordinal > 1 and self.chance(0.3) else "nth"
        return [*said, self.exit(facts, self.fill(DOORS[door], facts), named)]

    def exit(self, facts: dict[str, str], which: str | None, named: bool) -> str:
        pattern = "out by" if which else "out"
        return self.say(f"{pattern} into" if named else pattern, which=which or "", **facts)

    def arrive(self, leg: Leg, target: str | None) -> list[str]:
        facts = {"room": NAMES[leg.room], "side": side_name(leg.bearing)}
        if target is None:
            return [self.say("stop inside", **facts)]
        said, turn = [], self.rng.choice(leg.turns())
        pattern = "stop at in" if self.chance(0.15 * self.style.rooms) else "stop at"
        if self.chance(self.style.turns - 0.25):
            if self.chance(0.55):
                said.append(self.turn(leg, turn))
            else:
                pattern = "stop at ahead" if turn == "straight" else "stop at on side"
        return [*said, *self.passing(leg), self.say(pattern, thing=NAMES[target], **facts)]

    def turn(self, leg: Leg, turn: str) -> str:
        if turn == "around" and abs(leg.bearing) < 2.9 and self.chance(0.25):
            turn = "around by side"
        return self.say(turn, side=side_name(leg.bearing))

    def passing(self, leg: Leg) -> list[str]:
        if not (leg.passes and self.chance(self.style.landmarks)):
            return []
        kind, side = self.rng.choice(leg.passes)
        return [
            self.say(
                self.rng.choice(["pass", "pass on side"]), thing=NAMES[kind], side=side_name(side)
            )
        ]

    def room_name(self, room: str) -> str:
        if room in TYPICAL and self.chance(0.05 + 0.3 * self.style.landmarks):
            return "room with the " + self.pick(NAMES[self.rng.choice(TYPICAL[room])])
        return NAMES[room]

    def write(self, clauses: list[tuple[int, str]]) -> Wording:
        """Joins the clauses as someone would type them: politely, carelessly or loudly at times."""
        texts = [text + self.pick(self.joints) for _, text in clauses[:-1]] + [clauses[-1][1]]
        if self.chance(0.12):
            texts[0] = f"{self.pick(WORDS['hello'])} {texts[0]}"
        texts[-1] += "".join(self.maybe(self.pick(WORDS["bye"]), 0.08)) + self.rng.choice(
            [*"......!", ""]
        )
        if self.chance(0.08):
            index = self.rng.randrange(len(texts))
            texts[index] = re.sub(
                r"(?<=[a-z]{2})([a-z])([a-z])(?=[a-z]{2})", r"\2\1", texts[index], count=1
            )
        case = self.rng.random()
        if case < 0.02:
            texts = [text.upper() for text in texts]
        elif case < 0.85:
            for index, text in enumerate(texts):
                opens = index == 0 or texts[index - 1].endswith(". ")
                texts[index] = re.sub(
                    r"^.|\. ." if opens else r"\. .", lambda m: m[0].upper(), text
                )
        return Wording(tuple(zip((leg for leg, _ in clauses), texts, strict=True)))

    def say(self, pattern: str, **facts: str) -> str:
        return self.fill(self.pick(PATTERNS[pattern], held_out_share=1), facts)

    def fill(self, table: str, facts: dict[str, str]) -> str:
        return _SLOT.sub(
            lambda slot: self.fill(facts.get(slot[1]) or WORDS[slot[1]], facts), self.pick(table)
        )

    def pick(self, table: str, held_out_share: float = 0.5) -> str:
        usual, held_out = _choices(table)
        if self.held_out and held_out and self.chance(held_out_share):
            return self.rng.choice(held_out)
        return usual[0] if self.chance(0.2) else self.rng.choice(usual)

    def maybe(self, clause: str, probability: float) -> list[str]:
        return [clause] if self.chance(probability) else []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability
