"""Split a statement of taste into what it avoids and what it wants."""

from __future__ import annotations

import re
from typing import NamedTuple

MAX_READ = 600
MAX_PHRASES = 2

# English's ways to state a like or a dislike. None belongs to a subject.
_NOT = r"(?:\b(?:do|does|will|can|would|am|is|are) ?not|\b\w{2,5}n't|\bnot|\bnever|\bno longer)"
_AVOIDS = (
    r"\b(?:prefers?|rather|likes?|chooses?|try|tries|tends?) (?:not to|to not|not|to avoid)"
    r"|\b(?:avoid|dislik|hat|despis|detest|loath|dread|shun|refus|boycott)(?:es?|s|ing)?(?: (?:for|of|to))?"
    r"|\b(?:aversion|averse|opposed|objects?|objection|allergic|allergy|intoleran(?:t|ce)|sensitive)"
    r" (?:to|towards?)"
    r"|\b(?:fear|phobia|afraid|scared|terrified|tired|sick|wary|(?:steers?|stays?) clear) of"
    r"|\b(?:stays?|keeps?) away from|\bno (?:interest in|desire to|patience for)|\bdistaste for"
    r"|\b(?:uncomfortable|struggles?|bored) (?:with|in|by|around)|\buninterested in|\brather than"
    r"|\binstead of"
    rf"|{_NOT}(?: \w+ly)?(?: (?:a (?:big )?fan of|interested in|comfortable (?:with|in)|keen on|fond of|into"
    r"|care for|like|enjoy|want|stand|bear|tolerate|handle))?(?: to)?"
)
_WANTS = (
    r"\b(?:prefers?|loves?|enjoys?|favou?rs?|insists? on|preference for|sticks? (?:to|with)|fascinated by"
    r"|prioriti[sz]es?)(?: to)?"
    r"|\bfollow(?= an? )|\blikes|(?<=\bI )(?:like|wants?|needs?)(?: to)?|\b(?:only|exclusively|best)(?: (?:in"
    r"|with|through|by|when))?"
)
_ENDS = (
    r"[.;!](?= |$)|\b(?:because|due to|since|so|but|even|especially|as (?:I|they|it|we)|which|whether)\b"
    r"|\band (?:I|we|find|would|will|am)\b|\bfor (?:\w+ ){1,2}reasons"
)
_CUE = re.compile(rf"(?P<avoids>{_AVOIDS})\b|(?P<wants>{_WANTS})\b|{_ENDS}", re.IGNORECASE)
_RANKED = re.compile(r"(?<!\bare)(?<!\bis) over (?!\d)", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(?:that|which|who) $")
_ALLERGY = re.compile(
    r"\b(?!severe|serious|mild|strong|bad|food|an?\b|my\b)(\w{1,30}) (?:allergy|intolerance)\b(?! to\b)", re.I
)
_PRONOUN = re.compile(r"^(?:it|them|that|this|one)$|^\w+ me$", re.IGNORECASE)
_LEADING = re.compile(
    r"^(?:(?:any (?:form|kind|type|sort) of|the (?:idea|taste|smell|feel|look) of|consider|any|all|using"
    r"|use|(?:participat|engag)\w+ in) )+",
    re.I,
)
_TRAILING = re.compile(r"(?:[ ,]+(?:and|or|I|I'm|we|much|\w+ly|have|an?|strong|at all|am)\b){0,6}[ ,\"]*$")


_FIRST_PERSON = re.compile(r"\bI\b|^\W?(?:i|[Ww]e|[Mm]y)\b")
_THIRD_PERSON = re.compile(
    r"((?:[Tt]he )?[Uu]ser|(?!(?:Always|Never|You|Use|Only)\b)[A-Z][a-z]{1,30}) (?:\w{1,20}ly )?"
    r"(?:(?:dis)?likes|loves|hates|prefers|avoids|enjoys"
    r"|does ?n[o']t (?:like|eat|drink|want|enjoy)|can't stand)\b"
)


class Likes(NamedTuple):
    """The phrases of a taste, by the side that it takes on them."""

    avoided: tuple[str, ...]
    wanted: tuple[str, ...]


def holder(text: str) -> str | None:
    """Whose taste a text states: "I" or a name. An instruction, such as "Keep it short", is nobody's."""
    if named := _THIRD_PERSON.match(text):
        return named[1]
    return "I" if _FIRST_PERSON.search(text, 0, MAX_READ) else None


def read_likes(text: str) -> Likes:
    """What a taste avoids and wants, without its reasons.

    >>> read_likes("I can't stand opera and much prefer jazz, because it is loose.")
    Likes(avoided=('opera',), wanted=('jazz',))
    """
    text = " ".join(text[:MAX_READ].replace("\u2019", "'").split())
    # In "films that don't end well" the denial describes the thing, and takes no side.
    cues = [cue for cue in _CUE.finditer(text) if not _RELATIVE.search(text, 0, cue.start())]
    sides: dict[str, list[str]] = {"avoids": [], "wants": []}
    for cue, end in zip(cues, [*(cue.start() for cue in cues[1:]), len(text)], strict=False):
        phrase = _LEADING.sub("", _TRAILING.sub("", text[cue.end() : end]).strip(" ,"))
        if not (cue.lastgroup and phrase) or _PRONOUN.search(phrase):
            continue
        if cue.lastgroup == "wants":
            phrase, *worse = _RANKED.split(phrase, maxsplit=1)
            sides["avoids"] += worse
        sides[cue.lastgroup].append(phrase)
    sides["avoids"] += _ALLERGY.findall(text)
    return Likes(tuple(sides["avoids"][:MAX_PHRASES]), tuple(sides["wants"][:MAX_PHRASES]))
