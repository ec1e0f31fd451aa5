"""The stock phrases by which a speaker signals change, doubt, denial or obligation.

They are the ordinary English ones, written from knowledge of the language. Each is a regular
expression, and commas separate them.
"""

from __future__ import annotations

import re
from enum import Flag, auto


class Cue(Flag):
    """What a clause signals apart from its content."""

    NONE = 0
    NOW = auto()
    """Things are different from before."""
    INSTEAD = auto()
    CORRECTION = auto()
    ALSO = auto()
    LAUNCH = auto()
    """Its "now" stands before the verb, as it does when something is added: "we now stock rye"."""
    HEDGE = auto()
    """Asked, wished, planned or reported, rather than asserted."""
    FORMERLY = auto()
    NOT = auto()
    RULE = auto()
    ENDED = auto()
    CHANGED = auto()
    PAST = auto()
    WHEN = auto()
    """Tied to one occasion, such as "yesterday"."""


NEWS = Cue.NOW | Cue.INSTEAD | Cue.CORRECTION | Cue.CHANGED
"""The cues by which a speaker says that something is different from what was known."""

_SPAN = r"(?:\w{0,6}day|week(?:end)?|month|year|quarter|night|morning|afternoon|evening|spring|summer|winter)"
_AFTER_BE = r"(?:(?<='m )|(?<='re )|(?<= is )|(?<= are )|(?<= am ))"
_PHRASES = {
    Cue.CORRECTION: r"""
        correction, typo(?: earlier)?, oops, whoops, sorry, apologies, actually, in fact, (?:no,? )?wait(?=,),
        (?:scratch|strike|make) that, (?:it )?turn(?:s|ed) out(?: that)?, my (?:mistake|bad|error),
        i (?:had|got) (?:that|it|this) (?:wrong|backwards|mixed up), i (?:stand corrected|lied),
        i(?: was|'m) (?:wrong|mistaken), i meant(?: to say)?, i take (?:that|it) back,
        i mis(?:spoke|read|remembered|typed|heard|(?:count|spell|stat|quot|calculat)ed|spelt|understood),
        i (?:over|under)(?:estimated|stated), (?:nope|hang on|hold on|to clarify|to be clear)(?=,),
        contrary to what i said, (?:i )?(?:checked|looked) again,
        that(?:'s| was| is) (?:wrong|incorrect|a typo|a mistake), (?:to|let me) correct (?:myself|that),
        that should (?:be|have been|read|say), i said \w+(?=,? but), (?:i )?(?:re|double-?)checked,
        (?:ignore|disregard|forget) (?:that|what i (?:said|told you)(?: earlier| before)?),
        i (?:had|got|gave you) the (?:\w+ wrong|wrong \w+), i mixed (?:that|it|them|those) up,
        i (?:got|was) (?:it |that |them )?(?:confused|muddled|mixed)(?: up)?(?=[,.:;])""",
    Cue.INSTEAD: r"""
        instead(?! of), (?:i(?:'ve)? )?changed my mind, change of plans?, on second thoughts?, after all""",
    Cue.NOT | Cue.NOW: r"no longer, no more(?! than)",
    Cue.NOW: r"""
        from (?:now|here|today|this point)(?: on(?:wards?)?(?: out)?| forward)?, (?:going|moving) forward,
        henceforth, onwards?, in (?:the )?future, for (?:now|good|the time being), until further notice,
        (?:as of |right |by |starting )?now(?:adays)?, these days, at (?:this point|the moment|present),
        (?:starting|from|as of|effective) (?:next \w+|this \w+|today|tomorrow|immediately), currently, lately,
        any ?(?:more|longer), again, (?:update|new rule|new policy)(?=:), new(?= (?:\w+ ){1,2}is\b),
        new(?= (?:\w+ )?(?:number|address|email|name|price|deadline|time|date|limit|job|manager|owner)\b),
        (?:(?<=is my )|(?<=is our )|(?<=is the ))new, (?<= a )new(?= \w+,\s), ^new(?= .*:)""",
    Cue.ALSO: r"""
        also, too(?=\W*$), as well(?! as), another, in addition, additionally, one of, sometimes,
        occasionally, temporarily, (?:(?<=my )|(?<=our ))(?:old|other|spare|second)""",
    Cue.HEDGE: r"""
        maybe, perhaps, possibly, probably, likely, might, could(?!n't), would(?! (?:like|rather|prefer)),
        what if, suppose, imagine, pretend, hypothetically, in theory, ideally, wish(?:es)?, hop(?:es?|ing),
        hopefully, someday, one day, not sure, (?:a|any) chance, almost(?! \d), nearly(?! \d), whether,
        (?:think|thinks|thinking|thought|talking|talked|dreams?|dreaming) (?:about|of), dream(?:t|ed),
        consider(?:s|ed|ing), wonder(?:s|ing)?, debating, evaluating, toying with, looking (?:at|into),
        (?:plan(?:s|ned|ning)?|want(?:s|ed)?|intends?|tr(?:y|ies|ied|ying)|threaten(?:s|ed)) to(?= \w),
        (?:tempted|about|open|(?<='d )like|(?<=would )like) to(?= \w), appl(?:ied|ying) (?:for|to),
        suggest(?:s|ed), propos(?:es|ed|al), discuss(?:ed|ing), floated, asked (?:if|about), guess(?:es)?,
        thinks, claims that, suspects?, rumou?r(?:s|ed)?, heard that, allegedly, supposedly, reportedly,
        apparently""",
    Cue.FORMERLY: rf"""
        (?!{_AFTER_BE})used to, formerly, previously, originally, back then, growing up,
        as a (?:child|kid|teen(?:ager)?|student), when (?:i|we|he|she|they) (?:was|were)""",
    Cue.WHEN: rf"""
        yesterday, today, tonight, recently, (?:earlier )?(?:last|this) {_SPAN},
        (?:a few |a couple of |\w+ ){_SPAN}s? ago""",
    Cue.NOT | Cue.RULE: r"""
        forbidden, prohibited, banned, disallowed, off[- ]limits, optional, no need (?:to|for),
        ^(?:avoid|refrain from|skip|omit|leave out)""",
    Cue.RULE: r"""
        always, must, should, shall, please, (?:needs?|ha(?:ve|s)|ought) to, make sure(?: to| you)?,
        (?:allowed|permitted|required|free|welcome|encouraged|expected|supposed) to, be sure to, feel free to,
        allowed, permitted, (?<=are )welcome, required, mandatory, compulsory, go ahead and,
        (?:it's |it is )?(?:fine|okay|ok)(?: to)?, i(?:'d like| want| need)(?: you to|(?= .*from you))""",
    Cue.NOT | Cue.ENDED: rf"""
        (?:giv(?:e|es|en|ing)|gave) (?:it )?up(?: on)?, (?:broke|broken|split) up(?: with)?, shut down,
        stepp(?:ed|ing) down, (?:moved|dropped|opted|pulled|phased|ripped|cut|took) out, got rid of,
        (?:gave|passed) away, (?:gone|went) off, closed(?= (?:my|our) ),
        (?:called|laid|paid|turned|switched) off, recovered from, back from,
        {_AFTER_BE}(?:off|out of)(?= \w), (?<='m )done with,
        (?:moved|migrated) (?:away from|off(?: of)?)(?!.* (?:on)?to )""",
    Cue.CHANGED: rf"""
        (?:went|gone) (?:up|down)(?= to), {_AFTER_BE}(?:up|down)(?= to \d), (?:took|taken) over,
        (?:pushed|moved|brought) (?:back|forward|up|over)(?= to), handed (?:over|off)""",
}


def _compile(listed: str) -> re.Pattern[str]:
    alternatives = "|".join(re.split(r",\s+", listed.strip()))
    return re.compile(rf"(?<![\w-])(?:{alternatives})(?![\w-])", re.IGNORECASE)


CUE_PHRASES = [(cue, _compile(listed)) for cue, listed in _PHRASES.items()]
"""Earlier entries win where two overlap."""
