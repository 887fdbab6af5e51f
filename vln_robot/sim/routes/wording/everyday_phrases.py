"""How people give directions in their own homes; model-written, and in the form of `phrases`.

Nothing that `test_wording` holds out is here.
"""

# Beside those of `names`.
MORE_NAMES = {
    "hallway": "hall|hallway|hall|passage|entrance hall|foyer|landing|entry|lobby",
    "living room": "living room|living room|front room|den|main room|big room|tv room|salon",
    "kitchen": "kitchen|kitchen|kitchen|cooking area|galley",
    "dining room": "dining room|dining area|breakfast room|breakfast nook",
    "bedroom": "bedroom|bedroom|bedroom|master bedroom|kid's room|nursery|spare room|sleeping area",
    "bathroom": "bathroom|bathroom|shower room|toilet|wc|ensuite|powder room|bath|tiled room",
    "office": "office|study|library|work area",
    "laundry room": "laundry room|utility|mudroom",
    "gym": "gym|fitness area",
    "empty room": "empty room|closet|bare room|storage room|room|empty closet|box room|pantry"
    "|storeroom|alcove|garage|walk-in closet",
    "porch": "porch|balcony|terrace|patio|deck|veranda",
    "sofa": "sofa|couch|corner sofa|sectional|sofa|couches|sofas|futon",
    "armchair": "armchair|armchairs|chair|lounge chair|rocking chair",
    "coffee table": "coffee table|coffee table|glass table|ottoman|end table",
    "television": "tv|television|tv unit|tv cabinet|entertainment center|flat screen",
    "lamp": "lamp|light|lamps",
    "bookshelf": "bookshelf|shelves|shelf|shelving|bookshelves|shelving unit|rack",
    "plant": "plant|plants|tree|palm|planter|flower pot",
    "dining table": "dining table|table|table|kitchen table|chairs|dining chairs|big table",
    "chair": "chair|desk chair|office chair|chairs",
    "cabinet": "cabinet|cabinets|cupboard|cupboards|console|buffet|unit|shoe cabinet|hutch",
    "fridge": "fridge|fridge|fridge freezer",
    "stove": "stove|hob|oven|stovetop|cooktop|microwave",
    "counter": "counter|counters|kitchen units|cupboards|work surface|dishwasher|cabinets",
    "stool": "stool|stools|bar stools|bar chairs",
    "bed": "bed|bed|beds|single bed|bunk bed|loft bed|big bed|twin bed",
    "wardrobe": "wardrobe|wardrobe|wardrobes|cupboard|tall cupboard|closet",
    "dresser": "dresser|drawers|chest|cupboards|dressing table|sideboard",
    "desk": "desk|desk|writing desk|table|monitor|laptop",
    "toilet": "toilet|toilet|wc|bidet",
    "bathtub": "bathtub|bath|bathtub|jacuzzi",
    "sink": "sink|basin|sinks|basins|vanity|double sink|tap",
    "shower": "shower|shower screen|shower curtain",
    "washing machine": "washing machine|washer and dryer|tumble dryer",
    "basket": "basket|bin|trash can|waste bin",
    "painting": "painting|picture|pictures|poster|photo|portrait|frame",
    "window": "window|window|far window|bay window|blinds|glass doors|french doors|sliding doors",
    "rug": "rug|mat|round rug|runner|doormat",
    "stairs": "stairs|stairs|staircase|stair railing|railing|steps|stairway|banister|stairwell",
    "radiator": "radiator|radiator|heater",
    "crib": "crib|cot|baby bed|cradle",
    "door": "closed door|front door|door|double doors|shut door|back door",
    "vase": "vase|flowers|vase of flowers",
    "island": "island|kitchen island|breakfast bar|bar|counter",
    "table": "table|round table|small table|little table",
    "pillar": "pillar|column|post",
    "box": "box|boxes|toys|bag|suitcase|shoes|ball|trunk",
}
COLOUR_NAMES = {
    "white": "white|white|pale|plain",
    "beige": "beige|cream|tan|light|pale",
    "grey": "grey|gray|grey|silver",
    "black": "black|dark|black",
    "brown": "brown|wooden|wooden|wood|dark|oak",
    "red": "red|red|dark red|maroon",
    "pink": "pink|pink|salmon|light pink",
    "orange": "orange|orange|peach",
    "yellow": "yellow|yellow|pale yellow|gold",
    "green": "green|green|light green|lime|mint",
    "turquoise": "turquoise|light blue|blue|teal|cyan|aqua",
    "blue": "blue|blue|light blue|dark blue|navy",
    "purple": "purple|purple|lilac|violet|mauve",
}
FILLERS = {
    "looks": "small|little|big|large|long|tall|low|narrow|tiled|nearest|old|open|other|tiny|main",
    "doorway": "door|door|door|doorway|doorway|opening",
    "gap": "opening|wide opening|archway|arch|wide doorway|gap|doorway|double doors",
    "past": "just after|after|just past|past|right after|once you're past|beyond|once past",
    "bit": "a step|a couple of steps|a few steps|one step|about a metre|a little way|two steps|just"
    "|just|a meter|a bit",
    "part": "end|foot|corner|side|near end|far end|head|edge|nearest corner|far corner|front|back",
    "either": "left|right",
    "unit": "metres|meters|m|metres or so|yards",
    "chat": "hi there|hello|good morning|ok robot|alright|right|when you're ready|quick job for you"
    "|sorry to bother you|listen|this is an easy one|here's what to do|so|let's go|no rush",
    "aside": "be careful|mind the cat|take your time|you can't miss it|it's not far|watch the step"
    "|go slowly|don't bump into anything|i'll meet you there|that's where i am|thanks a lot"
    "|and that will do|do not go upstairs|never mind the mess|it should be open",
}
JOINTS = ". |. |. |. |, |, |, | and | and | and | and |, then |, then | then |, and |; |. then "
NUMBERS = "one two three four five six seven eight nine ten".split()

PATTERNS = {
    # Turns.
    "straight": "{go} straight|{go} straight ahead|{go} forward|carry on|keep going|straight on"
    "|continue straight|go dead straight|straight ahead|{go} on",
    "slight": "bear {side}|veer {side}|bear {side}|head slightly {side}|keep {side}|turn slightly "
    "{side}|{go} diagonally {side}|curve {side}|jog {side}|angle {side}|ahead and to the {side}",
    "turn": "turn {side}|turn {side}|turn {side}|turn {side}|go {side}|go {side}|{side}|{side}"
    "|head {side}|take a {side}|make a {side}|turn to your {side}|hook {side}|curl {side}"
    "|bend {side}|turn {side} there|go to the {side}",
    "again": "turn {side} again|{side} again|{side} again|go {side} again|take another {side}"
    "|turn {side} once more|immediately {side} again|double back to the {side}|another {side}",
    "around": "turn around|turn around|turn around|turn around|turn round|turn back|spin round"
    "|go back the other way|face the other way|do a u-turn|turn right round",
    "around by side": "turn back to your {side}|turn around to the {side}|turn sharp {side}"
    "|{go} behind you on your {side}|turn {side}|turn round to your {side}|hard {side}",
    "away": "turn away from the {thing}|turn your back on the {thing}|leave the {thing}"
    "|with your back to the {thing}, {go} forward|walk away from the {thing}",
    "turn away": "turn {side}, away from the {thing}|turn {side} from the {thing}"
    "|facing the {thing}, turn {side}",
    "turn along": "turn {side} down the {room}|go {side} along the {room}|{side} down the {room}"
    "|turn {side} in the {room}|head {side} down the {room}|make a {side} in the {room}"
    "|go {side} down the {room}|follow the {room} to the {side}|{side} along the {room}",
    "bend": "follow the {room} as it bends {side}|follow the {room} round to the {side}"
    "|go {side} around the corner|turn {side} at the corner|{side} round the corner"
    "|follow it around to the {side}|bend {side} round the corner",
    "turn at end": "at the end turn {side}|turn {side} at the end|{side} at the end"
    "|at the end of the {room} go {side}|at the wall turn {side}|when you reach the end, go {side}"
    "|go to the end and turn {side}",
    "turn at": "turn {side} at the {thing}|{past} the {thing}, turn {side}|go {side} round the "
    "{thing}|turn {side} {past} the {thing}|{side} around the {thing}|hook {side} round the {thing}"
    "|turn {side} before the {thing}|when you get to the {thing} go {side}",
    # Walking.
    "along": "{go} down the {room}|{go} down the {room}|{go} along the {room}|follow the {room}"
    "|down the {room}|up the {room}|straight along the {room}|take the {room}|follow it",
    "to the end": "follow the {room} to the end|{go} all the way down the {room}|{go} to the end"
    "|walk the whole {room}|{go} down the {room} to the end|{go} to the far end of the {room}",
    "cross": "{go} across the {room}|cross the {room}|{go} through the {room}|cross the room"
    "|{go} across|{go} to the far end of the room|cut through the {room}",
    "distance": "{go} about {far}|{go} {far}|{go} forward {far}|continue for roughly {far}"
    "|keep going for {far} or so|{go} on for around {far}",
    "area": "{go} into the {next}|{go} toward the {next}|{go} over to the {next}|into the {next}"
    "|carry on into the {next}|{go} through to the {next}|head for the {next}",
    "pass": "{go} past the {thing}|{go} past the {thing}|pass the {thing}|pass the {thing}"
    "|past the {thing}|past the {thing}|passing the {thing}|{go} around the {thing}"
    "|{go} by the {thing}|{go} toward the {thing}|go round the {thing}|{go} along the {thing}",
    "pass on side": "keep the {thing} {on side}|with the {thing} {on side}|{thing} {on side}"
    "|pass the {thing} {on side}|{go} past the {thing} {on side}|keeping the {thing} {on side}"
    "|stay to the {away} of the {thing}|pass {away} of the {thing}",
    "pass room": "{go} past the {thing}|pass the {thing}|past the {thing}|passing the {thing}",
    "pass two": "{go} past the {thing} and the {other}|pass the {thing} and the {other}"
    "|past the {thing} and {other}|passing the {thing} and then the {other}",
    "between": "{go} between the {thing} and the {other}|pass between the {thing} and the {other}"
    "|{go} straight between the {other} and the {thing}|through the gap between the {thing} and "
    "the {other}",
    "skip": "skip the {thing}|ignore the {thing}|don't go into the {thing}|do not enter the {thing}"
    "|pass the {thing} without going in|not the {thing}|{go} past the {thing}'s door"
    "|don't turn into the {thing}|avoid the {thing}",
    # Doorways.
    "out": "{leave} the {room}|{leave} the {room}|go out|step out|go out the {doorway}|head out"
    "|{leave} the room|out of the {room}|walk out|go through the {doorway}|out the {doorway}",
    "out into": "step out into the {next}|go out to the {next}|walk out into the {next}"
    "|{leave} the {room} into the {next}|out to the {next}|into the {next}|exit to the {next}",
    "into": "{enter} the {next}|{enter} the {next}|into the {next}|go through to the {next}"
    "|carry on into the {next}|through the {doorway} into the {next}",
    "straight into": "go straight into the {next}|continue straight into the {next}"
    "|all the way into the {next}|straight into the {next}|{enter} the {next} straight ahead"
    "|{enter} the {next} at the end|take the {doorway} ahead into the {next}|into the {next}",
    "straight out": "go through the {doorway} {ahead}|take the {doorway} {ahead}"
    "|take the {doorway} at the end|go straight through the {doorway}|go in",
    "door on side": "go out the {doorway} {on side}|take the {doorway} {on side}"
    "|exit to your {side}|{leave} the {room} by the {doorway} {on side}"
    "|through the {doorway} {on side}"
    "|go {side} out of the {room}|the {doorway}'s {on side}, go through|go out {on side}"
    "|out through the {doorway} {on side}|{leave} the {room} through the {doorway} {on side}",
    "door behind": "{leave} the {room} by the {doorway} behind you|take the {doorway} behind you"
    "|the way out is behind you|go out the {doorway} behind you",
    "door by": "take the {doorway} {by} the {thing}|{leave} the {room} by the {thing}"
    "|{leave} the {room} by the {doorway} {by} the {thing}|go out past the {thing}"
    "|go out beside the {thing}|{leave} the {room} past the {thing}",
    "turn in": "turn {side} through the {doorway}|take the {doorway} {on side}|turn {side}"
    "|go {side} through the {doorway}|{side} through the {doorway}|go in {on side}|then {side}",
    "turn into": "turn {side} into the {next}|turn {side} into the {next}|{side} into the {next}"
    "|go {side} into the {next}|take a {side} into the {next}|{enter} the {next} {on side}"
    "|take the {doorway} {on side} into the {next}|the {next}'s {on side}, go in"
    "|turn {side} through the door of the {next}|the {next} is {on side}",
    "again into": "{side} again into the {next}|turn {side} again into the {next}"
    "|immediately {side} again into the {next}|double back to the {side} into the {next} next door",
    "nth": "take the {nth} {side}|take the {nth} {doorway} {on side}|{nth} {doorway} {on side}"
    "|{nth} {side}|enter the {nth} room {on side}|it's the {nth} {doorway} {on side}",
    "nth into": "take the {nth} {side} into the {next}|{nth} {side} into the {next}"
    "|take the {nth} {doorway} {on side} into the {next}|enter the {nth} room {on side}, the {next}"
    "|the {nth} {doorway} {on side} is the {next}|{enter} the {next}, {nth} {on side}",
    "not first": "not the first|skip the first one|not the first one|ignore the first",
    "next": "take the next {side}|take the next {doorway} {on side}|it's the next door {on side}",
    "after": "{past} the {thing}|{past} the {thing}|when you have passed the {thing}",
    "before": "just before the {thing}|before the {thing}|before you reach the {thing}",
    "opposite": "opposite the {thing}|across from the {thing}",
    "end": "at the end|near the end|at the far end|at the end of the {room}",
    "across": "cross the {room} into the {next}|go straight across the {room} into the {next}"
    "|cross over to the {next}|cross the {room} to the {next} opposite",
    "across side": "cross the {room}, bearing {side}, into the {next}"
    "|jog {side} across the {room} into the {next}|cross over to the {next} {on side}",
    # Stopping.
    "near": "{stop} {near} the {thing}|{stop} {near} the {thing}|stop {near} the {thing}"
    "|stop at the {thing}|stop by the {thing}|{go} {toward} the {thing} and {stop}"
    "|go right up to the {thing}|walk over to the {thing}|{stop} at the {part} of the {thing}"
    "|{stop} near the {part} of the {thing}|{stop} as you reach the {thing}|{stop} facing the "
    "{thing}|{go} until you reach the {thing}|walk up to the {thing}. wait there|{stop} just "
    "{either} of the {thing}|{stop} at the {thing}'s {part}|walk across to the {thing} and {stop}",
    "on": "{stop} on the {thing}|stand on the {thing}|{stop} in the middle of the {thing}",
    "near on side": "{stop} {near} the {thing} {on side}|{stop} with the {thing} {on side}"
    "|the {thing} is {on side}, {stop} by it",
    "also": "{near} the {other}|near the {other}|beside the {other}|next to the {other}"
    "|just short of the {other}|facing the {other}|a step from the {other}",
    "stop between": "{stop} between the {thing} and the {other}"
    "|{stop} between the {other} and the {thing}",
    "stop before": "{stop} {bit} before the {thing}|{stop} {bit} short of the {thing}"
    "|{stop} before you get to the {thing}|{stop} about a metre from the {thing}",
    "stop past": "{stop} just past the {thing}|{stop} once you're past the {thing}"
    "|{stop} just beyond the {thing}|{stop} once you pass the {thing}|{stop} after the {thing}"
    "|{stop} at the far end of the {thing}|{stop} behind the {thing}",
    "inside": "{stop}|{stop} there|{stop} inside|{stop} just inside|{stop} {bit} inside"
    "|{stop} just inside the {doorway}|go in {bit} and {stop}|{stop} inside the {room}"
    "|{stop} once you're in|{stop} in the {room}|{stop} as soon as you enter",
    "in doorway": "{stop} in the doorway|{stop} in the doorway of the {room}|{stop} at the door"
    "|{stop} in the doorway, looking in|{stop} on the threshold|{stop} at the entrance",
    "doorway of": "{stop} in the doorway of the {next}|{stop} in the {next} doorway"
    "|{stop} at the entrance to the {next}|{stop} in the doorway to the {next}"
    "|{stop} in the doorway, looking into the {next}",
    "outside": "{stop} just outside the {thing}|{stop} outside the {thing} door"
    "|{stop} just before the {thing}'s doorway|{stop} by the {thing} door, without going in"
    "|{stop} just short of the {thing}'s door|{stop} in front of the {thing}, but don't go in",
    "middle": "{stop} in the middle of the {room}|{stop} in the middle|stand in the middle of the "
    "room|{stop} in the centre of the {room}|{stop} in the center of the room",
    "hall end": "{stop} at the end|{stop} at the end of the {room}|{stop} at the far end"
    "|{stop} when you reach the wall",
    "destination": "you want the {room}|i'd like you in the {room}|could you go to the {room}"
    "|we're going to the {room}|your goal is the {room}|go to the {room}|head for the {room}",
    "destination thing": "i'd like you by the {thing}|meet me at the {thing}|go to the {thing}"
    "|you're heading for the {thing} in the {room}|i need you at the {thing}",
}
