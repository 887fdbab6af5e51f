"""The English by which requests are sorted, as parts of regular expressions."""

from __future__ import annotations


def any_of(words: str) -> str:
    """Words have spaces between them, and the words of a phrase have underscores."""
    choices = sorted(words.split(), key=len, reverse=True)
    return rf"(?:{'|'.join(choices).replace('_', ' ')})\b"


# What one can walk to, through or past in a building.
PASSAGE = any_of(
    """doors? doorways? doorframes? halls? hallways? corridors? passages? passageways? stairs?
    staircases? stairways? stairwells? steps flights? openings? entrances? entry entryways? exits?
    arch arches archways? paths? pathways? walkways? aisles? ramps? gates? corners? landings?"""
)
_ROOM = any_of(
    """rooms? bedrooms? bathrooms? kitchens? kitchenettes? lounges? offices? study den foyer lobby
    garage basement cellar attic pantry closets? laundry gym library nursery studio lab workshop
    washrooms? restrooms? lavatory loo wc ensuite suite porch patio balcony terrace deck veranda
    garden yard courtyard conservatory parlou?r sauna spa pool bar area house building apartment
    reception cafeteria canteen storeroom mudroom playroom sunroom livingroom diningroom alcove
    nook vestibule atrium theat(?:er|re) upstairs downstairs outside outdoors indoors"""
)
_THING = any_of(
    """walls? windows? pillars? columns? railings? rails? bann?isters? thresholds? floor carpets?
    rugs? mats? sofas? couch couches settees? loveseats? armchairs? chairs? recliners? stools?
    barstools? bench benches seats? ottomans? chaise tables? desks? counters? countertops? worktops?
    island beds? cribs? cots? nightstands? dressers? drawers wardrobes? cabinets? cupboards?
    sideboards? shelf shelves bookshelf bookshelves bookcases? racks? fridge refrigerator freezer
    stove oven cooker hob microwave dishwasher sinks? basins? washbasins? vanity toilets? showers?
    baths? bathtubs? tubs? washer dryer machines? tv television telly screen computer printer piano
    fireplace hearth mantel radiators? lamps? plants? vases? flowers paintings? pictures? mirrors?
    clock curtains statues? sculptures? treadmill bike bicycle baskets? bins? box boxes elevators?
    lift fountain furniture dock charger station whiteboard aquarium"""
)
LANDMARK = f"(?:{PASSAGE}|{_ROOM}|{_THING})"
DETERMINER = any_of("the a an this that these those my your our his her their some another both")
# What follows "go to" or "find" without being anywhere in a home.
NO_PLACE = any_of(
    """sleep hell heaven jail war town school church college space moon mars sun beach store shops?
    supermarket mall airport bank hospital cinema movies restaurants? hotels? pub flights? paris
    london york tokyo france china page website site settings menu mode google internet web online
    password code pin number meaning answer solution root sum recipes? weather news jokes? songs?
    bugs? errors? files? job love girlfriend boyfriend date information point life lost well out
    business details? trouble"""
)

PARTICULAR = any_of("the this that these those my your our his her their")
# Ways that no robot can go, and sayings that happen to name a part of a building.
IMPASSABLE = (
    r"(?:(?:up|climb|through|into|off) (?:the|an?|that) walls?"
    r"|(?:through|into) the (?:roof|ceiling|floor|mirror|looking glass)"
    r"|(?:through|out|out of) (?:the|an?) windows?|down the (?:toilet|drain|sink|tubes|pan))"
)
IDIOM = any_of(
    """come_out_of_the_closet off_the_rails (?:go|going)_a?round_the_(?:bend|twist|houses)
    drawing_board square_1 memory_lane the_garden_path the_extra_mile against_the_clock
    (?:dark|wild|bright|safe)_side rabbit_hole down_that_(?:road|path|route) under_the_radar
    into_the_(?:sunset|light|weeds|red) your_own_(?:way|path) the_corporate_ladder"""
)

SIDE = any_of("left right")
DIRECTION = any_of(
    """left right straight forwards? ahead onwards? back backwards? around round about_face north
    south east west clockwise anticlockwise counterclockwise diagonally leftwards? rightwards?"""
)
PATH_PREPOSITION = any_of(
    """through thru past passed down up along alongside across around round between out into in
    inside outside to towards? toward onto off over under underneath by behind beside beyond near
    next_to as_far_as away_from from until till upstairs downstairs indoors outdoors via at on"""
)
PLACE_PREPOSITION = any_of(
    """at by near nearby beside besides next_to close_to in_front_of in inside on behind between
    outside under opposite against with alongside adjacent_to"""
)
# Words that make the way to a place part of the request, so that it is a route and not a goal.
PATH_WORD = any_of(
    """left right ahead straight behind past through thru down up along across around via until
    first second third fourth last next(?!_to) end top bottom middle side far opposite turn
    passing"""
)
ADVERB = any_of(
    """slowly quickly carefully gently slightly sharply sharp hard directly immediately dead just
    all_the_way half_?way part_?way completely fully further farther almost nearly roughly about
    approximately a_bit a_little a_little_bit on again quietly promptly briefly very yourself"""
)

# Verbs that a direction or a preposition follows.
TRAVEL = any_of(
    """go walk head move drive proceed continue travel step come run roll stroll navigate advance
    carry_on keep_going keep_walking keep_moving keep_driving keep_heading keep_on
    continue_going continue_walking continue_moving start_walking start_going begin_walking
    make_your_way work_your_way find_your_way hurry march wander venture trundle scoot pop nip
    climb descend ascend return backtrack double_back cut circle loop weave pass cross exit leave
    enter follow get(?=_(?:to|into|out_of|past|beyond|as_far|over_to|back_to))
    edge squeeze slip"""
)
STEER = any_of("turn veer bear swing curve curl bend hook jog pivot rotate spin angle face keep")
# Verbs that a landmark follows.
TRAVERSE = any_of(
    """leave exit enter cross pass follow climb descend ascend approach traverse circle round
    reach face skirt bypass hug walk"""
)
VERB = f"(?:{TRAVEL}|{STEER}|{TRAVERSE}|{any_of('take make back reverse stop wait find')})"
VERB_IN_ANY_TENSE = (
    rf"(?:{VERB}|(?:go|walk|turn|mov|driv|head|enter|exit|leav|pass|cross|com)(?:e?s|ed|ing)\b"
    rf"|{any_of('went gone drove left came took')})"
)

# Jobs that need hands, or speech. The first kind is refused even at the end of a route.
CHORE = any_of(
    """bring(?!_you) fetch grab(?!_a_(?:left|right)) pick_up get_me get_us get_my get_a get_some
    get_the hand_me give_me pass_me carry(?!_on) deliver clean tidy vacuum hoover mop sweep wash
    cook pour feed water_(?:the|my) put(?!.*\\byour?\\b) throw
    make_(?:me|us|some|coffee|tea|dinner|lunch|breakfast|the_bed)
    make_a_(?:cup|coffee|sandwich) take_a_(?:picture|photo|photograph|video) take_out switch play
    sing dance tell buy order wake attack kick push_(?:the|my|it|that) knock
    follow_(?:me|us|him|her) chase
    turn_(?:on|off)(?!_(?:your|the|to|into)_(?:left|right|spot|hall))
    turn_(?:up|down)_the_(?:volume|music|heat|heating|lights?|lamp|tv|television|radio|oven|stove)
    turn_(?:the|my)_(?:\\w+_){1,2}(?:on|off|up|down)$"""
)
MINOR_CHORE = any_of("open close shut lock unlock check see look_(?:if|whether) count read")

HALT = any_of(
    """s+t+(?:o+|a+h+)p+ halt+ freeze wait+ pause cancel abort who+a+h? woah stay remain brakes?
    hold(?!_(?:my|this|the_door|a)\\b) hang_on hang_tight sit_tight sit_still keep_still be_still
    stand(?!_up) quit terminate enough that_is_enough that_is_far_enough far_enough that_will_do
    cease desist
    never_?mind forget_(?:it|that|about_it) scratch_that belay_that emergency e_?stop full_stop
    all_stop hard_stop come_to_(?:a_(?:\\w+_)?)?(?:stop|halt|rest|standstill) cut_it_out
    knock_it_off give_up no_more no_further go_no_further no_moving no_movement not_another_step
    (?:end|kill|cut|abandon)_(?:the|this|that|your|all)_(?:current_)?\
(?:run|task|mission|trip|route|motors?|engines?|power|motion|movement|navigation)
    (?:hit|slam_on|apply|put_on)_the_brakes? shut_down power_down watch_out call_it_off
    look_out(?!_(?:the|of)\\b) pull_over
    (?:1|an?)_(?:moment|second|sec|minute)$ just_kidding i_(?:have_)?changed_my_mind
    (?:ignore|disregard)_(?:that|this) park_it"""
)
RETRACTION = any_of(
    """cancel abort never_?mind forget scratch_that belay_that just_kidding changed_my_mind ignore
    disregard do_not$ not$ do_not_do no_stop no_wait wait_no no$ nope$ no_way never$
    no_thanks?(?:_you)?$
    actually on_second_thoughts?"""
)
NEGATION = any_of("not never no nor neither avoid without refrain forbid forbidden prohibited")
SUBJECT = any_of("i we he she they my our his her their someone somebody people everyone")
SPEECH = any_of(
    """say says said saying tell tells told ask asks asked write wrote type typed spell translate
    repeat define explain describe mean means imagine suppose pretend sing quote sentence phrase
    lyrics"""
)
_AUXILIARY = any_of(
    "is are am was were do does did can could would will should shall have has had may might"
)
QUESTION = (
    rf"(?:{any_of('what why how who whom whose')}|(?:where|when|which(?: \w+)?) {_AUXILIARY}"
    rf"|{_AUXILIARY} (?:you|i|we|he|she|they|it|there|this|that|the robot)\b(?! (?:again|slowly)$)"
    rf"|(?:is|are|was|were|does|did|has) {DETERMINER}|if (?:i|we|someone)\b)"
)
# An order for some other time than now.
LATER = any_of(
    """tomorrow tonight later$ ^later yesterday every_(?:day|morning|evening|night|hour)
    (?:in|after|wait|wait_for)_(?:an?|[\\d.]+)_(?:seconds?|secs?|minutes?|mins?|hours?)
    at_[\\d._:]+(?:am|pm) at_noon at_midnight (?:when|if|once|after|unless)_(?:i|we)
    not_yet not_now"""
)
# In a route of several orders, these may be a bearing or a room's name.
TIME_OF_DAY = any_of(
    """at_\\d+_o_clock (?:on|next|every)_(?:mon|tues|wednes|thurs|fri|satur|sun)days?
    (?:after|before|at|during)_(?:breakfast|lunch|dinner|supper|bedtime|sunset|sunrise|dawn)(?=$|_,)
    (?:in_the|this)_(?:morning|afternoon|evening)(?!_room) next_(?:week|month|year|time)
    in_a_(?:while|bit|moment) some_?day"""
)

# Politeness and padding, which say nothing about what to do.
_PADDING = """please pls plz kindly now right_now right_away at_once immediately ok okay thanks
    thank_you cheers robot bot buddy mate friend for_me for_us quickly quick slowly carefully gently
    again first next finally instead afterwards"""
OPENING = any_of(
    f"""{_PADDING} hey hi hello yo oh um uh er hmm well so alright all_right right_then yes yeah
    sorry oops good_(?:morning|afternoon|evening) good great nice just simply also actually lastly
    after_that from_there from_here excuse_me go_ahead_and be_a_dear_and
    do_me_a_favou?r_and (?:can|could|would|will)_(?:you|u) would_you_mind if_you_(?:could|would|can)
    i_(?:want|need|would_like|would_love)_(?:for_)?(?:you_)?to i_said i_told_you_to let_us time_to
    it_is_time_to try_to try_and be_sure_to make_sure_(?:to|you) possibly maybe
    you_(?:will_|are_going_to_)?(?:should|must|can|need_to|have_to|want_to|will|are_going_to|are_to)
    you(?=_(?:go|walk|turn|head|take|exit|leave|enter|stop|make|continue))
    (?:we|i)_(?:need|have)_to (?:start|begin)_by for_(?:god|goodness|heaven)_s_sake
    for_the_love_of_god for_crying_out_loud"""
)
CLOSING = any_of(
    f"""{_PADDING} (?:can|could|would|will)_you if_you_(?:can|could|would|please|do_not_mind)
    thank_you_very_much thanks_a_lot asap for_now too as_well"""
)
