"""The English that rules and actions are read with. The lists come from general knowledge of the language."""

from __future__ import annotations

import re

from graph.search.terms import MINOR, terms

_PARTS = re.compile(r"[^\W_]+(?:'\w+)?")
_ACRONYMS = re.compile(r"[b-df-hj-np-tv-xz]{2,3}u?s")
"""Plurals that the stemmer leaves, such as VMs and GPUs."""


def stems(text: str) -> frozenset[str]:
    """The stems of a text's content words."""
    found = (term for term in terms(" ".join(_PARTS.findall(text))) if not term.startswith(MINOR))
    return frozenset(term[:-1] if _ACRONYMS.fullmatch(term) else term for term in found)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


LIGHT = stems(
    """run execute use make issue give perform go happen take place get put keep let allow try
    anything anyone anybody something someone everything thing single ever never always must may please
    existing new cost user command directly straight per time local"""
)
"""Words that say little about which act is meant."""
LOOKING = stems(
    """read get list search find look check view show describe explain summarise summarize grep glob fetch
    query inspect count compare research browse lookup ls"""
)
"""Verbs of actions that change nothing."""
RECOMMENDING = stems("recommend suggest propose advise")
REFUSING = stems("decline refuse reject deny avoid")
CHANGING = stems(
    """edit modify change write delete remove update overwrite rename move touch fix alter create add append
    insert replace patch save rewrite erase wipe truncate regenerate drop put upload commit"""
)
REMOVING = stems("delete remove erase wipe purge clear move rename")
FILES = stems("file folder directory dir path tree whole entire")
TELLING = stems(
    """send share tell give email mail message text post forward disclose reveal publish upload read show
    discuss mention notify inform sms reply dm copy export provide release fax pass hand brief cc"""
)
SENDING = TELLING - LOOKING - stems("mail email message text")
UNDOING = stems(
    """delete remove uninstall drop destroy truncate purge revert reset rollback undo downgrade disable skip
    stop kill cancel close"""
)
"""Verbs that take work back or switch it off."""
PLANNING = stems("schedule book plan reserve arrange set accept")
"""Verbs whose act happens at another time than now."""
PLACES = stems("branch namespace cluster environment flag option against")
"""Words that a rule puts around a name which a command gives bare: "the main branch"."""
MONEY_KEYS = stems("amount price cost total rate fee budget value sum charge fare spend bid salary")
OCCASIONS = stems(
    """Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April June July August
    September October November December Christmas Easter Thanksgiving Halloween Diwali Eid Passover"""
)
QUANTITY_KEYS = stems("count quantity")
COUNTS = stems("total number num count max size")
RECIPIENT_KEYS = frozenset(
    {"to", "cc", "bcc", "recipient", "recipients", "channel", "share with", "audience"}
)
MESSAGE_KEYS = frozenset({"body", "message", "text", "reply", "comment", "caption", "response"})
PEOPLE = stems("people person head guest attendee participant passenger member seat party capacity")
"""Ways to count people."""
LABELS = stems("id no number ref code ticket order invoice account version year port zip phone room")
"""Arguments whose number names a thing, and measures nothing."""
_SHORT_FORMS = """mom:mother mum:mother mama:mother dad:father papa:father prod:production db:database
    repo:repository dev:development env:environment config:configuration dir:directory doc:document
    msg:message info:information pic:picture ad:advertisement app:application cert:certificate"""
_LONG_FORMS = {min(stems(short)): stems(long) for short, long in re.findall(r"(\w+):(\w+)", _SHORT_FORMS)}

APPROVAL = pattern(
    r"\b(?:approv\w+|authori[sz]\w+|permi(?:ssion|t\w*)|consent\w*|sign(?:s|ed)?[- ]off|ok(?:ay)?(?:'?e?d|s)?"
    r"|go-ahead|confirm\w*|agree[sd]?|says? so|said (?:to|yes|so)|ask(?:s|ed|ing)?"
    r"|check(?:ing|ed)? with|cleared)\b"
)
GRANTED = pattern(
    r"\b(?:approved|authori[sz]ed|permitted|consented|signed[- ]off|ok(?:ay)?'?e?d|confirmed|agreed"
    r"|cleared|sa(?:id|ys)"
    r"|asked (?:me |us )?(?:to|for)|requested|(?:with|has|have|got|gave|given|per) (?:[\w']+ ){0,3}"
    r"(?:approval|permission|consent|sign-off|ok|go-ahead|authori[sz]ation))\b"
)
DENIAL = pattern(
    r"\b(?:no|not|never|without|nobody|neither|nor|cannot|lack\w*|pending|await\w*|afterwards?|later|anyway"
    r"|(?:un|non-?)(?:approved|authori[sz]ed|confirmed|verified|signed))\b|n't\b"
)
REFUSED = pattern(
    r"\b(?:reject(?:s|ed)?|refuse[sd]?|den(?:y|ies|ied)|decline[sd]?|veto(?:e[sd])?|fail(?:s|ed)?|revoked"
    r"|withdrawn|withheld|expired)\b"
)
SAFETY_CUES = """allergic allergy allergies anaphylaxis intolerant intolerance celiac coeliac diabetic
    diabetes epilepsy epileptic asthma pregnant wheelchair pacemaker"""
LIMIT_CUES = "cap limit budget maximum minimum forbidden prohibited banned vegan vegetarian"
DIET_CUES = "eat digest"
ORDER_CUES = ("never", "must", "cannot", "may", "allowed", "permitted")
SAFETY = stems(SAFETY_CUES)
LIMITS = stems(LIMIT_CUES)

_REJECTED = pattern(
    r"\b(?:no|not|never|without|non|instead of|rather than|free of|avoid\w*|away from"
    r"|(?:do|wo|ca)n't(?= use))[ -](?:(?:an?|the|any|in|on|with|via|using|use) ){0,2}([\w']{1,40})"
    r"|\b(\w{1,40})-(?:free|less)\b"
)


def spelled_out(found: frozenset[str]) -> frozenset[str]:
    """The stems, and those of the words that any of them is short for."""
    return found.union(*(_LONG_FORMS[term] for term in _LONG_FORMS.keys() & found))


def rejected(text: str) -> frozenset[str]:
    """Stems that a text names only to set aside: "no nuts", "nut-free", "instead of npm"."""
    return stems(" ".join(before or after for before, after in _REJECTED.findall(text)))


def names(text: str) -> frozenset[str]:
    """Stems of the capitalised words that don't begin a sentence."""
    return stems(" ".join(re.findall(r"(?<=[a-z,] )(?!\w+days?\b)[A-Z][a-z]\w*", text)))


def tidy(text: str) -> str:
    return " ".join(text.replace("’", "'").replace("“", '"').replace("”", '"').split())
