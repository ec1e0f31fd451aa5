"""The English that claims are read with.

Everything here is a closed class (negation, modals, prepositions, the calendar) or a general
semantic class (verbs of change, of ending, of attitude), written from knowledge of the language.
No list names a product, a place or a trade. Open-class words are kept as stems.
"""

from __future__ import annotations

import Stemmer

from graph.search.words import IRREGULAR

BE = "be"
_BASES = IRREGULAR | {"has": "have", "had": "have", "does": "do", "did": "do", "rewrote": "rewrite"}


def stem(word: str) -> str:
    # A stemmer is cheap to make, and must not be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(_BASES.get(word, word)))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _counted(words: str) -> dict[str, str]:
    return {word: str(number) for number, word in enumerate(words.split())}


def _classes(**classes: str) -> dict[str, str]:
    """Each member, by its stem and any preposition after it, with the name of its class."""
    members = ((name, each.split()) for name, listed in classes.items() for each in listed.split(","))
    return {" ".join([stem(word), *rest]): name for name, (word, *rest) in members}


NEGATIONS = _words("not n't nt never no none neither nor cannot nobody nothing")
SELF = _words("i me my mine myself we us our ours user")
ADDRESSEE = _words("you your yours")
PRONOUNS = _words("it he she they him her them his its their that this these those there")
HONORIFICS = _words("dr prof")
INDEFINITE = _words("a an some")
FILLER = _words("""
    the every each all any just really very quite pretty still completely totally fully honestly definitely
    finally officially entirely ever yet already even so then well oh yes yeah hey lol btw fyi and or but
    anything out back please only been being got 's here do does did ca wo can may will 'll 'd 've
    tbh imo ngl yep hmm um
""")
QUESTION_OPENERS = _words("is are was were does did can could should shall will would")
CONNECTIVES = _words("and but so because though although while , ; : - – — --")
CONDITIONS = _words("if unless when whenever until except")
PREPOSITIONS = _words("""
    in on at to for from with without by about as into onto throughout across via during before after over
    under above below since within between than near inside outside through using off
""").union(CONDITIONS)
DIRECTIONS = _words("""
    from to before after over under above below until since without inside outside unless except
""")
"""Prepositions that change what is said about the same noun."""
LIMITS = _words("over under above below before after than within until")
PLACES = _words("in at on")
MANNERS = _words("in with as using")
TARGETS = _words("to about against")
"""A verb can have any number of these at once: "ships to", "writes about"."""
POSITIONS = PLACES | _words("under inside near")
SCOPES = CONDITIONS | _words("for during before after")

WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday weekday weekend")
MONTHS = _words("""
    january february march april may june july august september october november december jan feb mar apr
    jun jul aug sep sept oct nov dec
""")
FEASTS = _words("christmas easter thanksgiving passover eid diwali midsummer")
CLOCK_WORDS = _words("am pm a.m. p.m. noon midnight o'clock")
FREQUENCIES = _words("hourly daily nightly weekly fortnightly monthly quarterly yearly annually once twice")
NUMBER_WORDS = _counted("zero one two three four five six seven eight nine ten eleven twelve")
ORDINAL_WORDS = _counted("zeroth first second third fourth fifth sixth seventh eighth ninth tenth")
UNITS = _classes(
    time="ms, s, sec, second, min, minute, h, hr, hour, day, week, month, year",
    size="byte, kb, mb, gb, tb, kib, mib, gib",
    money="$, €, £, ¥, dollar, euro, pound, usd, eur, gbp, cent",
    mass="mg, g, gram, kg, kilo, lb, lbs, oz, tonne",
    temperature="°, °c, °f, degree, celsius, fahrenheit",
    length="mm, cm, m, metre, meter, km, mile, inch, foot, ft",
)

ENDING_VERBS = _stems("""
    stop quit cease cancel leave resign retire sell drop ditch abandon remove delete end terminate
    discontinue decommission unsubscribe uninstall divorce die expire revoke withdraw scrap lose disband
    lapse separate unenrol unfollow finish deprecate sunset retract lift abolish repeal rescind waive
    eliminate halt dissolve shelve discard dump fire sack dismiss expel evict vacate relinquish forfeit
    disconnect deactivate outgrow
""")
CHANGE_VERBS = _stems("""
    change switch move relocate migrate emigrate transfer become turn promote demote upgrade downgrade
    update raise lower increase decrease reduce cut bump up grow shrink rise fall extend shorten reschedule
    postpone delay push shift convert rewrite rewritten rebuilt port reassign pass revise adjust double
    halve join
""")
REMAKING_VERBS = _stems("rewrite rewritten rebuilt reimplement")
RENAMING_VERBS = _stems("rename rebrand")
SWAP_VERBS = RENAMING_VERBS | _stems("replace swap trade exchange supersede")
"""Their object is the old value."""
EVENT_VERBS = ENDING_VERBS | CHANGE_VERBS | SWAP_VERBS
TRADING_VERBS = _stems("ditch drop leave")
"""With "for", they swap rather than end."""
STOPPING_VERBS = _stems("stop quit cease drop ditch scrap forget")
BECOMING_VERBS = _stems("become turn join switch")
ACQUIRING_VERBS = _stems("get take start hire marry settle")
UNMARKED_PASTS = _stems("quit cut")
"""Their past tense looks like their present."""
BEGINNING_VERBS = _stems("start begin resume")
LIGHT_VERBS = _stems("be have do get go use put give make keep want add include touch set need")
"""They say little, so two wordings of one claim often differ in them."""
ATTITUDES = _stems("like love enjoy adore admire miss know remember recommend respect trust")
DISLIKES = _stems("hate dislike detest loathe despise")
MANY_VALUED_VERBS = _stems("""
    have own speak play support accept offer sell contain include need use eat drink read watch follow visit
    attend take teach study learn depend handle manage allow provide cover wear
""").union(ATTITUDES)
COUNTING_VERBS = _stems("have own take use need allow contain")
"""Many-valued for things, but they give one total: "has two children"."""
SPEECH_VERBS = _stems("""
    reply answer respond write speak talk give show report quote explain format display express indent
    address call list present summarise summarize
""")
"""After these, "in" and "with" give the manner rather than the occasion."""

ATTRIBUTES = _classes(
    place="""live in, live at, live on, reside in, base in, locate in, locate at, locate on,
        situate in, headquarter in, move to, move into, relocate to, emigrate to, settle in,
        sit on, sit in, hold in, hold at, place in, place at""",
    employer="""work at, work for, employ by, employ at, hire by, hire at, teach at, job at, job with,
        join, start at""",
    partner="marry to, marry, engage to, date",
    name="call, name, know as, spell, title, go by",
    birthplace="born in, born at, born on",
    deathplace="die in, die at, die on",
    platform="""run on, host on, host by, host in, host at, deploy on, deploy to, serve by, serve from,
        power by, back by, listen on""",
    material="write in, build with, build in, build on, implement in, make of",
    storage="store in, keep in, save in",
    responsible="""assign to, report to, own by, lead by, manage by, handle by, run by, head by, maintain by,
        belong to""",
    cause="cause by, come from",
    school="study at, enrol at, enroll at, enrol in, major in",
    team="play for",
)
"""Predicates that take one value at a time, grouped by what they tell."""

KNOWN_VERBS = EVENT_VERBS | MANY_VALUED_VERBS | {frame.split()[0] for frame in ATTRIBUTES}
SHAREABLE = frozenset({("run", "on"), ("deploy", "on"), ("deploy", "to")})
"""Usually one-valued, but a program can run on several systems."""
ONCE_ONLY = ("birthplace", "deathplace")

SYNONYMS = _classes(
    due="due, deadline",
    cost="cost, price, fee",
    salari="salary, earn, wage",
    like="like, love, enjoy, adore, hate, dislike, detest, loathe, despise",
    favourit="favourite, favorite",
    repli="reply, answer, response, respond",
    manag="manager, boss",
)
ATTRIBUTE_NOUNS = _stems("""
    name number address email version size colour color level status type date time deadline price cost
    limit count rate age title role value port region zone timezone language currency format mode budget
    salary location owner manager boss head chief lead leader director president chair captain ceo employer
    landlord spouse husband wife partner favourite favorite default main primary current preferred official
    only
""")
"""A noun phrase with one of these names something that has one value."""
NESTING_NOUNS = _stems("location region zone home type favourite favorite main primary preferred")
"""The one value may be given more or less exactly: Spain or Madrid, SQL or Postgres."""
MANY_VALUED_NOUNS = _stems("""
    friend brother sister sibling child son daughter kid cousin aunt uncle nephew niece parent grandchild
    grandson granddaughter colleague coworker teammate neighbour neighbor roommate client customer student
    member hobby interest skill allergy pet goal example feature option citizen fan volunteer
""")
_OPPOSITES = _words("""
    enable/disable open/close open/shut up/down on/off public/private true/false alive/dead allow/block
    allow/deny accept/reject include/exclude online/offline single/married single/engaged full/empty
    show/hide short/long formal/casual brief/detailed concise/verbose free/paid remote/onsite
""")
OPPOSITES = frozenset(_stems(pair.replace("/", " ")) for pair in _OPPOSITES)
SUFFIXES = ("er", "or", "r", "ership", "ment", "ion")
NEGATIVE_PREFIXES = ("un", "in", "im", "dis", "de", "non", "non-")
NAMED_ATTRIBUTES = _classes(
    employer="employer",
    name="name",
    place="address, location, home",
    partner="husband, wife, spouse",
    responsible="owner",
)
TIES = _stems("job post position role membership subscription support habit account dependency")
"""What ties a subject to a value: to quit "my job at X" is to quit X."""
PEOPLE = MANY_VALUED_NOUNS | _stems("""
    mother mum mom father dad spouse husband wife partner boyfriend girlfriend boss
""")
GENERAL_NOUNS = _stems("""
    name version size date time deadline price cost limit count value ownership venue location home provider
    length duration frequency amount total setting
""")
"""They name an aspect of a thing, so adding one to a subject doesn't make it another subject."""
