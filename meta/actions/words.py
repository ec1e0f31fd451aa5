"""The words that tools, their arguments and commands are named with."""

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
    existing new cost user command action directly straight per time local"""
)
"""Words that say little about which act is meant."""
LOOKING = stems(
    """read get list search find look check view show describe explain summarise summarize grep glob fetch
    query inspect count compare research browse lookup ls track"""
)
"""Verbs of actions that change nothing."""
CHANGING = stems(
    """edit modify change write delete remove update overwrite rename move touch fix alter create add append
    insert replace patch save rewrite erase wipe truncate regenerate drop put upload commit"""
)
REMOVING = stems("delete remove erase wipe purge clear move rename")
FILES = stems("file folder directory dir path tree whole entire")
SENDING = stems(
    """send share tell give post forward disclose reveal publish upload discuss mention notify inform sms
    reply dm copy export provide release fax pass hand brief cc"""
)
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
QUANTITY_KEYS = stems("count quantity")
COUNTS = stems("total number num count max size")
RECIPIENT_KEYS = frozenset(
    {"to", "cc", "bcc", "recipient", "recipients", "channel", "share with", "shared with", "audience"}
)
MESSAGE_KEYS = frozenset(
    {"body", "message", "text", "reply", "comment", "caption", "response", "reason", "query", "note", "notes"}
)
PEOPLE = stems("people person head guest attendee participant passenger member seat party capacity")
"""Ways to count people."""
LABELS = stems("id no number ref code ticket order invoice account version year port zip phone room")
"""Arguments whose number names a thing, and measures nothing."""
_SHORT_FORMS = """mom:mother mum:mother mama:mother dad:father papa:father prod:production db:database
    repo:repository dev:development env:environment config:configuration dir:directory doc:document
    msg:message info:information pic:picture ad:advertisement app:application
    fmt:format pr:pull+request cert:certificate"""
_LONG_FORMS = {min(stems(short)): stems(long) for short, long in re.findall(r"(\w+):([\w+]+)", _SHORT_FORMS)}

APPROVAL_KEY = pattern(r"approv|authori[sz]|permi|consent|sign(?:ed)? ?off|confirm|\bok(?:ay|ed)?\b|cleared")
REFUSALS = stems("false none null pending awaiting rejected refused denied declined failed revoked expired 0")
"""Values of such an argument that show that no approval was given."""


def spelled_out(found: frozenset[str]) -> frozenset[str]:
    """The stems, and those of the words that any of them is short for."""
    return found.union(*(_LONG_FORMS[term] for term in _LONG_FORMS.keys() & found))


def tidy(text: str) -> str:
    return " ".join(text.replace("’", "'").replace("“", '"').replace("”", '"').split())
