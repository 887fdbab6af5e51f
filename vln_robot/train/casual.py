"""A second voice, only for training: terse and loose, as people are when they know the way.

No split uses it, and it has none of the patterns or synonyms that `test_wording` holds out.
"""

from __future__ import annotations

from vln_robot.sim.houses.furniture import KINDS
from vln_robot.sim.houses.plan import HALLWAY, ROOM_TYPES
from vln_robot.sim.routes.route import Leg, Route
from vln_robot.sim.routes.wording.names import NAMES
from vln_robot.sim.routes.wording.phrases import ORDINALS
from vln_robot.sim.routes.wording.phrases import PATTERNS as FORMAL
from vln_robot.sim.routes.wording.speaker import WHOLE_ROUTE, Speaker, Wording, side_name

# `{other}`, `{elsewhere}` and `{either}` are drawn at random: details that can't be relied on.
FILLERS = {
    "looks": "white|black|grey|brown|red|green|blue|yellow|pink|purple|orange|dark|big|little|tall"
    "|long|narrow|striped|wooden",
    "either": "left|right",
    "after": "after|past|just past|just after|right after|once past|just before|at|by"
    "|once you're past|when you get to",
    "go in": "go in|step inside|head in|walk in|go through|go into it|go in there",
    "spot": "far {either} corner|corner|{either} side of the room|far side|far wall|{either} wall",
}
PATTERNS = {
    "straight": "straight|straight on|keep going|walk on|keep going the way you're facing|ahead"
    "|continue|carry straight on",
    "slight": "bear {side}|veer {side}|head slightly {side}|half {side}|ahead and to the {side}"
    "|cut across to the {side}|angle to your {side}|go {side}|stay to the {side}",
    "turn": "{side}|{side}|go {side}|head {side}|{side} again|turn {side} again|immediately {side}"
    "|turn sharp {side}|another {side}|{side} turn|round to your {side}|pivot {side}"
    "|turn {side} when you're out|turn {side} once more",
    "around": "about-face|head back the other way|you're facing the wrong way, so turn around"
    "|the way is behind you|go back|reverse direction|turn your back on the {other}|do a 180"
    "|turn away from the {other}|spin round",
    "around by side": "turn round to your {side}|go back to your {side}|behind you on the {side}",
    "inside": "in the {room}|that's the {room}|you'll come out in the {room}|there"
    "|you're in the {room}",
    "cross": "cut through the {room}|all the way through the {room}|through the {room}|walk over",
    "along": "down the {room}|along the {room}|up the {room}|walk the length of the {room}"
    "|follow it|keep going|head towards the {other}|go a little way down the {room}",
    "pass": "past the {thing}|pass between the {thing} and the {other}|go round the {thing}"
    "|past the {other} and the {thing}|pass the foot of the {thing}|walk over to the {thing}"
    "|go round the end of the {thing}|towards the {thing}|along the side of the {thing}",
    "pass on side": "keep to the {away} of the {thing}|go round the {away} side of the {thing}"
    "|with the {thing} {on side}|past the {thing} {on side}",
    "skip": "skip the {elsewhere}|walk past the {elsewhere}|ignore the {elsewhere} {on side}",
    "out": "go out|head out|out the {door}|out of the {room}|exit|walk out|step out"
    "|go through|leave|through the {door}",
    "out into": "into the {next}|into the {next}|out to the {next}|exit into the {next}"
    "|on into the {next}|through to the {next}|you'll come out in the {next}"
    "|it leads you into the {next}|out of the {room} to the {next}",
    "out by": "out the {which}|through the {which}|the {which}|slip out the {which}"
    "|see the {which}? go through it|there's a {which}, {go in}|head for the {which}",
    "out by into": "out the {which} to the {next}|through the {which} into the {next}"
    "|the {which} into the {next}|take the {which}. that's the {next}"
    "|the {which} leads to the {next}, {go in}",
    "into on side": "{side} into the {next}|go {side} into the {next}|into the {next} {on side}"
    "|there's a {next} {on side}. {go in}|{go} until you get to the {next} {on side}. {go in}"
    "|take the {door} {on side} into the {next}|you want the {next} {on side}",
    "nth turning": "{nth} {side}|{nth} {door} {on side}|{nth} {on side}"
    "|take the {nth} one {on side}",
    "nth turning into": "{nth} {side} into the {next}|{nth} {door} {on side}, the {next}",
    "to the end": "follow the {room} right to the end|all the way down|to the far end"
    "|walk the whole length of the {room}",
    "stop at": "over to the {thing}|go in and over to the {thing}|up to the {thing}"
    "|{stop} between the {thing} and the {other}|{stop} between the {other} and the {thing}"
    "|{stop} just before the {thing}|{stop} a little before the {thing}|{stop} on the {thing}"
    "|until you're at the {thing}|till you're almost at the {thing}|{stop} under the {thing}"
    "|{stop} {near} the {thing} and the {other}|{stop} {near} the {thing} beside the {other}"
    "|go to the {thing} in the {spot}|{stop} facing the {thing}|{stop} at the side of the {thing}"
    "|{stop} in the {spot}, {near} the {thing}|{stop} as you come up to the {thing}"
    "|step inside and {stop} {near} the {thing}|{stop} at the foot of the {thing}"
    "|{stop} with the {thing} in front of you|cross over to the {thing} and {stop} in front of it",
    "stop at on side": "over to the {thing} {on side}"
    "|{stop} {near} the {thing} just inside {on side}"
    "|{stop} {on side}, {near} the {thing}|head {side} to the {thing} and {stop} there",
    "stop inside": "{stop} a step or two in|{stop} a little way in"
    "|{stop} a few steps into the {room}"
    "|{stop} just inside, facing the {other}|go in and {stop}|{stop} about a meter in"
    "|{stop} just inside, with the {other} {ahead}|{stop} just through the {door}",
    # The rest have no counterpart in the first voice.
    "across": "cross the {room} into the {next}|straight across the {room} into the {next}"
    "|over the {room} and into the {next}|go across the {room} to the {next} opposite"
    "|cross to the {next}|keep straight, through the {room} and into the {next}",
    "side out": "{side} out the {door}|take the {side}-hand {door}|go out on the {side}"
    "|use the {door} just to your {side}|turn {side} out of the {room}|the near {door} {on side}"
    "|leave by the {door} round to your {side}",
    "slight out": "go out the {door} just ahead {on side}|take the {door} ahead and to the {side}"
    "|take the {side} of the two doors|take the {side}-hand {door}",
    "marked": "take the {door} to the {either} of the {thing}|out the {door} {after} the {thing}"
    "|go through the {door} just {either} of the {thing}"
    "|{after} the {thing}, go through the {door}",
    "marked side": "{after} the {thing}, take the {door} {on side}|{after} the {thing}, turn {side}"
    "|{after} the {thing} go {side}|{after} the {thing}, take the next {door} {on side}"
    "|{side} through the {door} {after} the {thing}"
    "|{after} the {thing} there's a {door} {on side}, {go in}",
    "turn along": "turn {side} down the {room}|{side} along the {room}|go {side} up the {room}"
    "|turn {side} and follow the {room}|follow the {room} to the {side}",
    "next turning": "take the next {side}|take the next {door} {on side}|the next one {on side}",
    "first turning": "immediately {side}|then {side}|{side} straight away"
    "|take the {door} {on side}",
    "last turning": "at the end turn {side}|near the end, go {side}|take the last {door} {on side}",
    "heading": "go to the {thing}|we're going to the {room}|i'd like you in the {room}"
    "|this one's easy|you get to the {room} like this|head for the {room}",
}


class CasualSpeaker(Speaker):
    def speak(self, route: Route) -> Wording:
        wording = super().speak(route)
        if not self.chance(0.08):
            return wording
        facts = {
            "room": NAMES[route.legs[-1].room],
            "thing": NAMES[route.target or route.legs[-1].room],
        }
        return Wording(((WHOLE_ROUTE, self.say("heading", **facts) + ". "), *wording.pieces))

    def leave(self, leg: Leg, *, first: bool) -> list[str]:
        if self.chance(0.4):
            return super().leave(leg, first=first)
        facts = {"room": NAMES[leg.room], "next": self.room_name(leg.next_room or "")}
        facts |= {"side": side_name(leg.bearing), "thing": NAMES[leg.beside or leg.room]}
        said = self._along(leg, facts) if leg.corridor else self._through(leg, facts, first)
        return said or super().leave(leg, first=first)

    def _through(self, leg: Leg, facts: dict[str, str], first: bool) -> list[str]:
        turn = self.rng.choice(leg.telling_turns() or leg.turns())
        onward = self.maybe(self.say("out into", **facts), 0.5)
        if turn == "straight" and not first and (leg.room == HALLWAY or self.chance(0.3)):
            return [self.say("across", **facts)]
        if leg.beside and self.chance(0.4):
            return self.maybe(self.turn(leg, turn), 0.7) + [self._door(facts, onward, "marked")]
        if turn in ("straight", "around"):
            return []
        before = self.maybe(self.turn(leg, turn), 0.25) + self.passing(leg)
        if self.chance(0.5):
            return [*before, self.say("into on side", **facts)]
        if leg.beside and self.chance(0.4):
            return [*before, self._door(facts, onward, "marked side")]
        return [*before, self._door(facts, onward, "side out" if turn == "turn" else "slight out")]

    def _along(self, leg: Leg, facts: dict[str, str]) -> list[str]:
        if not leg.side:
            return []
        turn = self.rng.choice(leg.turns())
        said = [
            self.say("turn along", **facts)
            if turn == "turn" and self.chance(0.5)
            else self.turn(leg, turn)
        ]
        said += self.maybe(self.say("along", **facts), 0.3)
        facts = {**facts, "side": side_name(leg.side), "nth": ORDINALS[leg.ordinal - 1]}
        onward = self.maybe(self.say("out into", **facts), 0.7)
        landmark = leg.beside or (leg.passes[-1][0] if leg.passes else None)
        if landmark and self.chance(0.6):
            return [*said, self._door({**facts, "thing": NAMES[landmark]}, onward, "marked side")]
        if leg.ordinal == 2 and self.chance(0.3):
            return [*said, self.say("skip", **facts), self._door(facts, onward, "next turning")]
        if leg.ordinal == 1 and self.chance(0.5):
            return [
                *said,
                self._door(facts, onward, self.rng.choice(["first turning", "next turning"])),
            ]
        if leg.ordinal > 1 and leg.last_on_side and self.chance(0.4):
            return [*said, self._door(facts, onward, "last turning")]
        return [*said, self.say("into on side", **facts)] if leg.next_room_is_clear else []

    def _door(self, facts: dict[str, str], onward: list[str], pattern: str) -> str:
        """One clause for the door and, where there is one, for the room behind it."""
        return " ".join([self.say(pattern, **facts), *onward])

    def say(self, pattern: str, **facts: str) -> str:
        for name in ("thing", "next"):
            if name in facts and self.chance(0.25):
                facts[name] = f"{self.pick(FILLERS['looks'])} {self.pick(facts[name])}"
        if pattern not in PATTERNS or (pattern in FORMAL and self.chance(0.4)):
            return super().say(pattern, **facts)
        facts["away"] = "left" if facts.get("side") == "right" else "right"
        facts["other"] = NAMES[self.rng.choice(KINDS)]
        facts["elsewhere"] = NAMES[self.rng.choice(ROOM_TYPES)]
        return self.fill(PATTERNS[pattern], FILLERS | facts)
