"""The phrases that instructions are made of, written as in `names`.

`{name}` stands for another entry, or for a fact of the route: `{room}`, `{next}`, `{thing}`,
`{side}` or `{nth}`.
"""

WORDS = {
    "go": "go|walk|walk|head|move|continue|proceed|drive|carry on|keep going|travel|~stroll"
    "|~advance",
    "stop": "stop|stop|wait|wait|stand|stay|park|come to a stop|finish|end|~halt|~pause",
    "door": "door|doorway|doorway|opening|entrance|archway|exit|~entryway",
    "near": "by|next to|near|beside|in front of|at|close to|right by|right next to"
    "|right in front of"
    "|just in front of|~alongside|~adjacent to",
    "by": "by|next to|near|beside|just past|closest to|~adjacent to",
    "your": "your|the",
    "on side": "on {your} {side}|on {your} {side}|to {your} {side}|on the {side} side"
    "|on {your} {side} hand side|on the {side}-hand side",
    "ahead": "ahead|straight ahead|in front of you|ahead of you|directly ahead"
    "|right in front of you",
    "toward": "toward|towards|to|over to|up to",
    "through": "go through|walk through|head through|take|take|pass through|go out|step through"
    "|go in|enter|use|exit through|leave by|leave through|{go} through",
    "leave": "leave|exit|exit|walk out of|go out of|get out of|head out of|step out of|~depart",
    "enter": "enter|enter|go into|walk into|{go} into|step into|go in|{go} to|~go inside",
    "once": "once|when|as soon as|after",
    "you are": "you are|you're|you’re|you get",
    "you will": "you will|you'll|you’ll|you should",
    "joint": ". |. |. |. |, |, | and | and |, then | then | and then |. then |. next, "
    "|. after that, "
    "|. now |. from there, |; |~. afterwards, ",
    "hello": "please|please|could you|can you|would you please|hey robot,|okay,|first,|robot,|hi,"
    " please|i need you to|i want you to|~kindly",
    "bye": ", please|. thanks|. thank you|. that's it|. you're done|. that’s your destination"
    "|. you have arrived|. that is the goal|~. cheers",
}

# Whole clauses. `test_wording` uses only the held-out ones, wherever an entry has any.
PATTERNS = {
    "straight": "{go} straight|{go} forward|{go} straight ahead|{go} ahead|keep straight"
    "|{go} straight on|~keep to a straight line|~without turning, {go} forward",
    "slight": "bear {side}|veer {side}|turn slightly {side}|turn a little to the {side}"
    "|make a slight {side}|{go} ahead and to the {side}|keep {side}|turn a bit {side}"
    "|angle {side}|{go} diagonally {side}|~drift a little to {your} {side}|~take a gentle {side}",
    "turn": "turn {side}|turn {side}|turn {side}|turn to {your} {side}|take a {side}|make a {side}"
    "|{go} {side}|{go} to {your} {side}|make a {side} turn|face {side}|rotate {side}"
    "|turn {side} 90 degrees|look {side}|~hang a {side}|~swing to {your} {side}"
    "|~a {side} turn comes next",
    "around": "turn around|turn around|turn around|turn round|turn all the way around|make a u-turn"
    "|spin around|face the other way|turn 180 degrees|turn back|turn right around"
    "|~do a half turn to face behind you|~turn yourself around",
    "around by side": "turn around to {your} {side}|turn {side} until you face the other way"
    "|make a sharp {side}|turn hard {side}|~swing {side} all the way around",
    "inside": "in the {room}|{once} {you are} in the {room}|inside|once inside|in there"
    "|as you enter|from the {room}|~having reached the {room}",
    "start": "you are in the {room}|start in the {room}|starting in the {room}|from the {room}"
    "|~the {room} is where you begin",
    "cross": "{go} through the {room}|cross the {room}|{go} across the {room}|cross the room"
    "|{go} across the room|{go} through the room|~make your way across the {room}",
    "along": "{go} down the {room}|{go} down the {room}|{go} along the {room}|follow the {room}"
    "|{go} straight down the {room}|{go} up the {room}|{go} forward"
    "|~stay in the {room} for a while",
    "pass": "{go} past the {thing}|{go} past the {thing}|pass the {thing}|pass by the {thing}"
    "|{go} by the {thing}|passing the {thing}|past the {thing}|{go} around the {thing}"
    "|{go} toward the {thing} and past it|~get beyond the {thing}",
    "pass on side": "{go} past the {thing} {on side}|keep the {thing} {on side}"
    "|pass the {thing} {on side}|with the {thing} {on side}, {go} on"
    "|keeping the {thing} {on side}|{you will} pass the {thing} {on side}"
    "|~let the {thing} go by {on side}",
    "skip": "{go} past the first {door}|skip the first {door} {on side}|pass one {door}"
    "|ignore the first {door}|~do not take the first {door}",
    "out": "{leave} the {room}|{leave} the {room}|{leave} the room|{through} the {door}"
    "|go out the {door}|{leave} the {room} through the {door}|{go} to the {door} and go through it"
    "|~put the {room} behind you|~find your way out of the {room}",
    "out into": "{enter} the {next}|{enter} the {next}|{leave} the {room} into the {next}"
    "|{through} the {door} into the {next}|{through} the {door} to the {next}"
    "|{leave} the {room} and {enter} the {next}|go out into the {next}|{go} out to the {next}"
    "|{go} until you reach the {next}|{through} the {door} that leads to the {next}"
    "|~make your way into the {next}|~the {next} is where you go next",
    "out by": "{through} the {which}|{through} the {which}|{through} the {which}"
    "|{leave} the {room} through the {which}|{leave} the room by the {which}"
    "|{go} to the {which} and go through|{you will} see a {which}, go through it"
    "|~the {which} is the one to take|~look for the {which} and use it",
    "out by into": "{through} the {which} into the {next}|{through} the {which} into the {next}"
    "|{enter} the {next} through the {which}|{through} the {which} to the {next}"
    "|{through} the {which}, which is the {next}|{through} the {which} and {enter} the {next}"
    "|{leave} the {room} by the {which} into the {next}"
    "|~the {which} will bring you to the {next}|~reach the {next} by way of the {which}",
    "into on side": "{enter} the {next} {on side}|turn {side} into the {next}"
    "|take a {side} into the {next}|{go} until the {next} is {on side} and go in"
    "|~the {next} will be {on side}, so go in",
    "nth turning": "take the {nth} {side}|take your {nth} {side}|turn {side} at the {nth} {door}"
    "|turn {side} into the {nth} room|{enter} the {nth} room {on side}"
    "|turn {side} through the {nth} {door}|~at the {nth} {door} {on side}, turn in",
    "nth turning into": "take the {nth} {side} into the {next}"
    "|turn {side} at the {nth} {door} into the {next}"
    "|{enter} the {next}, the {nth} {door} {on side}"
    "|~the {next} is the {nth} {door} {on side}, go in there",
    "to the end": "{go} to the end of the {room}|{go} all the way to the end"
    "|follow the {room} to its end|{go} all the way down the {room}"
    "|~do not turn until the {room} ends",
    "stop at": "{stop} {near} the {thing}|{stop} {near} the {thing}|{stop} {near} the {thing}"
    "|{stop} {near} the {thing}|{go} {toward} the {thing} and {stop}"
    "|{go} {toward} the {thing} and {stop} there|{stop} {once} you reach the {thing}"
    "|{go} until you reach the {thing}|{go} {toward} the {thing} and {stop} {near} it"
    "|{stop} when you get to the {thing}|find the {thing} and {stop} {near} it|{go} to the {thing}"
    "|{you will} see a {thing}, {stop} {near} it|{stop} {near} the {thing} against the wall"
    "|~the {thing} is where you {stop}|~your trip is over {near} the {thing}"
    "|~get as far as the {thing} and {stop}",
    "stop at in": "{stop} {near} the {thing} in the {room}|{stop} in the {room}, {near} the {thing}"
    "|~the {thing} in the {room} is where you {stop}",
    "stop at on side": "{stop} {near} the {thing} {on side}"
    "|{go} {toward} the {thing} {on side} and {stop}"
    "|the {thing} is {on side}, {stop} {near} it|~{on side} there is a {thing} to {stop} at",
    "stop at ahead": "{stop} {near} the {thing} {ahead}"
    "|{go} {toward} the {thing} {ahead} and {stop}"
    "|~{ahead} there is a {thing} to {stop} at",
    "stop inside": "{stop}|{stop} there|{stop} just inside|{stop} just inside the {door}"
    "|{stop} just inside the {room}|{stop} {once} {you are} inside|{stop} in the {door}"
    "|take a step in and {stop}|{stop} right there|~go no further than that"
    "|~one step in is enough, {stop}",
    "goal room": "go to the {room}|{enter} the {room}|find the {room}|{stop} in the {room}"
    "|take me to the {room}|come to the {room}|~the {room} is where i want you",
    "goal thing": "go to the {thing} in the {room}|go to the {room} and {stop} {near} the {thing}"
    "|find the {thing} in the {room}|{stop} {near} the {thing} in the {room}"
    "|~i want you {near} the {thing} in the {room}",
}

# Ways to pick out a door, for `{which}`.
DOORS = {
    "on side": "{door} {on side}|{door} {on side}|{side} {door}",
    "ahead": "{door} {ahead}|{door} {ahead}|{door} opposite|{door} across from you"
    "|{door} on the far side",
    "behind": "{door} behind you",
    "beside": "{door} {by} the {thing}",
    "nth": "{nth} {door} {on side}",
    "last": "last {door} {on side}",
    "end": "{door} at the end|{door} at the end of the {room}|{door} at the far end|{door} {ahead}",
}
ORDINALS = (
    "first|first|first|next|1st",
    "second|second|second|2nd",
    "third|third|3rd",
    "fourth|4th",
)
