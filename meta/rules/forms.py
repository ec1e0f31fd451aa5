"""The ways that English words a rule, from general knowledge. They only ever see one short sentence."""

from meta.rules.words import pattern

_NOT = (
    r"(?:never|do not|don't|must not|mustn't|must never|should not|shouldn't|should never|cannot|can't"
    r"|may not|won't|will not|will never|would not|wouldn't|(?:is|are) not (?:allowed )?to"
    r"|would never|under no circumstances|^not to)"
)
JOINT = pattern(
    rf"; |(?<=[a-z]): (?=.{{0,40}}\b{_NOT} )|,? so (?=\w)|,? (?:and|but) (?=(?:you )?{_NOT} |always |only )"
    r"|, (?:and |but )?(?=avoid |stay away |steer clear )|(?<=\w), (?=no \w+(?:$|,))"
)
PROMISE = pattern(
    r"^(?:i|we)(?:'ve| have)? (?:promised|told|assured|agreed|committed|guaranteed|undertook|pledged|swore"
    r"|g[ai]ven? .{0,30}?(?:my|our) word)\b.{0,60}?\b(?:that |(?=(?:i|we|he|she|they|his|her|their|there|no"
    r"|not|never)\b))"
)
SUBJECT = pattern(rf"^(?!you\b|i\b|we\b|i'|you'|we')(.{{1,60}}?) (?:is|are|has|have|{_NOT}) ")
LACKS_SUBJECT = pattern(r"^(?:must|should|may|cannot|can't|mustn't|shouldn't|won't|will)\b")
OBJECT_PRONOUN = pattern(r"\b(?:them|it)\b")
UNAVAILABLE = pattern(r"\b(?:is|are) (?:closed|shut|unavailable)\b")
EXCEPTION = pattern(
    r",? \b(unless|without|until(?! \d| noon)|except (?:when|if|for|with|in|on|during)|only (?:if|when"
    r"|once|with(?= .{0,40}(?:approval|consent|permission|sign-off))|after(?! \d| noon))) ([^,]+)(?:,|$)"
)
LEADING_EXCEPTION = pattern(r"^((?:unless|without) [^,]+), (.+)")
PREREQUISITE = pattern(
    r"^(?:always )?((?:ask|get|obtain|check with|confirm)\b.*?) before (.+)|^(.+?) (?:requires?"
    r"|needs?) (.*\b(?:approval|sign-off|consent|permission)\b.*)"
)
FORBIDS = pattern(
    rf"^(?:please |you |we |i |the (?:agent|assistant) )?(?:(?P<verbal>{_NOT})(?: ever)?|no"
    rf"|avoid) (?P<act>.+)"
)
FORBIDS_SUBJECT = pattern(
    rf"^(?P<subject>.+?) (?:{_NOT} (?P<passive>be )?(?P<act>.+)|(?:is|are) (?:forbidden|prohibited"
    rf"|banned|not allowed|not permitted|off[- ]limits))"
)
ONLY = pattern(r"\bonly\b ?")
NEGATIVE = pattern(rf"\b(?:{_NOT}|no|not|nothing|avoid|dislike|hate|refuse|forbidden|prohibited|banned)\b")
_CAP = (
    r"at most|up to|(?:no|not) (?:\w+ ){0,2}than|(?:an? )?max(?:imum)?(?: of)?|cap(?:s|ped)?|limit(?:s"
    r"|ed)?|within"
    r"|ceiling|budget"
)
_FLOOR = r"at least|(?:an? )?min(?:imum)?(?: of)?|(?:no|not) (?:less|fewer|lower|shorter) than"
_MORE = (
    r"over|above|beyond|past|exceed(?:s|ing)?|(?:more|greater|higher|longer|larger|bigger|heavier|older"
    r"|faster|further|warmer|hotter|louder|deeper|taller|wider) (?:\w+ ){0,3}than"
)
_LESS = (
    r"under|below|(?:less|fewer|lower|shorter|smaller|younger|cheaper|colder|cooler|slower|lighter)"
    r" (?:\w+ ){0,3}than"
)
COMPARISON = pattern(rf"\b(?:(?P<floor>{_FLOOR})|(?P<cap>{_CAP})|(?P<more>{_MORE})|(?P<less>{_LESS}))\b")
TRAILING = pattern(
    r" ?(?:\w+ )?(?:or (?:(more|above|over|higher|longer|older|warmer|larger|greater)|less|fewer|under|below"
    r"|lower|shorter|younger|colder|smaller)|max(?:imum)?|at (?:the )?most|tops)\b"
)
CLOSING_BOUND = pattern(
    r" ?(?:[\w'-]+ ){0,4}at (?:the )?(?:very )?(?:(least|shortest|lowest|smallest|minimum)"
    r"|most|longest|highest|largest|maximum)(?=$|,)"
)
"""Like `TRAILING`, but it ends its clause, so it may stand further from the amount."""
THAT_AMOUNT = pattern(
    r"\b(than|over|above|beyond|exceed|below|under) that(?=$|,| (?:in|into|on|for|at|to)\b)"
)
CHOICE = pattern(
    r"^(?P<wanted>.+?)(?:,? (?:rather than|instead of|as opposed to|in place of)|(?:,| and| but) (?:not"
    r"|never)| over) (?:(?:use"
    r"|in|on|with|via|through|by|from|an?|the) )*(?P<banned>[\w.+-]+(?: (?-i:[A-Z])\w+)?(?:(?:,| or"
    r"|, or) [\w.+-]+)*)(?P<rest>$|,.*| (?:for|to|when|in) .*)"
)
WANTED = pattern(
    r".*\b(?:use|using|prefer|with|in|on|via|through|by|from) (?:an? |the )?"
    r"((?-i:[A-Z][\w.+-]*(?: [A-Z][\w.+-]+){1,4})|[\w.+-]+)"
)
ONLY_TO = pattern(
    r"^(?P<topic>.+?) (?:only (?:to|with)|(?:to|with) (?:any|no)(?:one|body| one) (?:but|except"
    r"|other than|outside(?: of)?)|outside(?: of)?) (?P<who>.+)|^(?:only )(?P<topic2>.+?) (?:to"
    r"|with) (?P<who2>.+)"
)
NOT_TOLD = pattern(
    rf"^(?P<who>.+?) {_NOT} (?:be told|know|hear|learn|find out|see)(?: about| of)? (?P<topic>.+)"
    rf"|^{_NOT} (?:tell|inform) (?P<who2>.+?) (?:about|of|that) (?P<topic2>.+)"
)
DOMAIN = pattern(r"\b(?:[\w.+-]{1,64}@)?[a-z][\w-]{0,62}(?:\.[a-z][\w-]{1,62}){1,5}\b")
HAZARD = pattern(
    r"\b(?:allergic|intoleran(?:t|ce)|allerg(?:y|ies)|reacts? badly|(?:bad|severe) reaction) (?:to|of)"
    r" ([^,.;]+(?:, (?!so|and I)[^,.;]+)*)"
    r"|\b(\w+)[ -](?:allergy|intoleran(?:t|ce))(?! to\b)"
)
HABIT = pattern(r"^I (?!will |won't |would |must |promis|told |assured |agreed |committed )")
REASON = pattern(r",? (?:because|due to|since) [^,.;]*")
DIRECTIVE = pattern(rf"\b(?:{_NOT}|always|only|must|avoid|dislike|hate|refuse|forbidden|prohibited|banned)\b")
RELATIVE = pattern(r"(?:,| that| which| who)$")
ONLY_VERB = pattern(r"\bonly ((?:be )?(?:\w+ed|sent|given|shown|told|go)) (to|with)\b")
REFERS_BACK = pattern(r"\b(?:it|them|any(?= for|$))\b")
STATE = pattern(
    r"\b(?:only|with|keep|kept|maintain|hold|leave|be|is|are|stay|stays|remain|remains|ha(?:ve|s)|needs?)\b"
)
"""Before a bound, these make it what is asked for, and not the case in which something else is."""
ALTERNATIVES = pattern(r"(?:[\w'-]+, ){0,5}[\w'-]+,? or (?:the |an? )?[\w'-]+")
LINKING = pattern(
    r"(?: (?:at|to|of|by|is|are|must|should|may|can|will|be|go|stay|remain|last|cost|costing|worth))+$"
)
CONFINES = pattern(
    r"\b(?:only|must|should|always|restricted|limited|ha(?:s|ve) to|needs? to|between|every day)\b"
)
"""With a time, these say when something has to happen, and not just when it once will."""
BY_COMMAND = pattern(r"\b(?:with|using|via|running) ([a-z][\w.-]*(?: \w+)? --?[a-z].*)")
KEPT_FREE = pattern(r"\b(?:keep|leave|hold|block)\b.*\b(?:free|clear|open|off)\b")
