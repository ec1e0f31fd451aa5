"""The many ways to word a rule, each put into one of the few forms that the compiler reads.

They are constructions of English, from general knowledge. They only ever see one short sentence.
"""

from __future__ import annotations

from meta.rules.words import pattern

_MODAL = r"(?:should|must|may|can|shall|will|is to|is allowed to|are to|are allowed to)"
_EMPHATIC = r"(?:under no circumstances|at no (?:time|point)|on no account|in no (?:case|event)),?"
_NOBODY = r"(?:nobody|no[ -]one)"
_BUT = r"(?:except|but|other than|apart from)"
_LEARN = r"(?:see|know(?: about)?|receive|be (?:told|sent|shown|given)(?: about)?|hear about)"
_AMOUNT = r"[$€£¥₹]?-?\d[\d,.]{0,20}"
_EVENT = r"(?:the|an?|it|they|you|i|we|he|she)\b(?! \d| weekend| morning| afternoon| evening)"
_CLOCK = r"(?=\d\d?(?::\d\d| ?[ap]\.?m\b)|noon|midnight)"
_BARRED = r"(?:not (?:allowed|permitted|ok|okay|acceptable|an option)|forbidden|prohibited|banned)"
_AFFIRMS = r"(?!.*(?:\bn(?:ot|ever|o)\b|n't))"
_PLAIN_WORDS = r"(?:(?!(?:in|on|at|after|before|during|with|without|while|when|unless)\b)[\w-]+\b,? ?){1,6}"
_NEVER = r"^(?:please |you )?(?:never|don't|do not|must (?:not|never))"
_FLAG = r"(?:the )?`?(--?[a-z][\w=-]*)`?(?: (?:flag|option|switch))?"
_COMMAND = r"`?(?!(?:an?|the|any|my|our|your)\b)((?-i:[a-z][\w.-]*(?: [a-z][\w-]*){0,2}?))`?"
_SETTING = r"(?=$|,| (?:in|on|against|for|unless|without|until) )"

_REWORDINGS = [
    (pattern(form), plain)
    for form, plain in (
        # Prohibitions
        (rf"^{_EMPHATIC} {_MODAL} (?:you|we|i|anyone)(?: ever)? ", "Never "),
        (rf"^{_EMPHATIC} {_MODAL} (.+?) be ", r"\1 must not be "),
        (
            r"^(?:please )?(?:(?:make sure|be sure|be careful|take care|remember|try)(?: that)?"
            r"(?: you| we| to)? (?:never|not|don't|do not)(?: to)?"
            r"|(?:i|we) (?:don't|do not|never) want you to"
            r"|(?:i|we)(?:'d| would) (?:rather|prefer) you (?:didn't|did not|don't|not)"
            r"|(?:you're not|you aren't|you are not|you are never) (?:allowed |permitted |supposed )?to"
            r"|it(?:'s| is) (?:(?:not|never) (?:ok|okay|acceptable|allowed|permitted)|forbidden) to) ",
            "Never ",
        ),
        (r"^(?:please )?(?:(?:stop|quit|no more) (?=\w+ing )|refrain from |steer clear of )", "Avoid "),
        (r"^(?:please )?(?:(?:stay|keep) (?:out of|away from)|hands off) (.+)", r"\1 is off-limits"),
        (r" (?:is|are) (?:never|not) to be ", " must not be "),
        (r" (is|are)(?:n't| never) (allowed|permitted)\b", r" \1 not \2"),
        (
            r" (is|are) (?:off the table|out of the question|ruled out|a no-go|out of bounds)",
            r" \1 forbidden",
        ),
        (rf"^(.+?) (?:is|are) (?:strictly )?{_BARRED}(?! to )( .+)?$", r"No \1\2"),
        (r"^(we|i|you) no longer ", r"\1 do not "),
        (rf"^nothing (?:gets|is|{_MODAL} be) ", "Something must not be "),
        (
            rf"^nothing ((?:in|under|inside|over|above) .+?) (?:gets|is|{_MODAL} be) ",
            r"Anything \1 must not be ",
        ),
        (rf"^(?!no more)no ((?:[\w'-]+ ){{1,5}}){_MODAL} (?:ever )?", r"A \1must not "),
        (r"^there (?:will|would|must|should|is to)(?: be no| not be any) ", "No "),
        (r"^there'(?:d|ll) be no ", "No "),
        (rf" {_MODAL} be (?:read|viewed),? but (?:not|never) ", " must not be "),
        (r"^([^,;:]+) (?:is|are) read[- ]only(?: for you)?$", r"Never change, edit, update or delete \1"),
        (
            r" (?:must|should|has to|have to|needs? to) be (?:approved|authori[sz]ed|signed off|cleared"
            r"|confirmed)"
            r" (?:by|with) (.+?)"
            r"(?: first| in advance)?$",
            r" needs approval from \1",
        ),
        (r"^((?:never|don't|do not) [^,]+), (?:it's|it is|they're|they are) [^,;]+$", r"\1"),
        (r"^(never|don't|do not) touch ", r"\1 touch, change, edit, update or delete "),
        (
            r"^(?:leave|keep) (.+?) (?:(?:exactly |just )?as (?:it is|they are|is)|unchanged|unmodified)"
            r"(?:: no .+)?$",
            r"Never change, edit, update or delete \1",
        ),
        # A flag that is named apart from its command
        (rf"{_NEVER} (?:use|pass|add) {_FLAG} (?:with|to|when running) ", r"Never use \1 with "),
        (rf"{_NEVER} (?:use|pass|add) {_FLAG}{_SETTING}", r"Never use \1"),
        (rf"{_NEVER} (?:run|use|call) {_COMMAND} with {_FLAG}{_SETTING}", r"Never run \1 \2"),
        # Who may be told
        (rf"^(.+?) (?:is|are) for (.+?),? and (?:for )?{_NOBODY} else$", r"Share \1 only with \2"),
        (rf"^(?:{_NOBODY} {_BUT}|only) (.+?) {_MODAL} {_LEARN} (.+)", r"Share \2 only with \1"),
        (r"^(.+?) (?:is|are) for (.+?)(?:'s?)? eyes only$", r"Share \1 only with \2"),
        (
            r"^(.+?) (?:is|are) (?:confidential|private|secret|internal),? and (?:\w+ )?(?:stays?|remains?)"
            r" (?:inside|within|between|with) (.+)",
            r"Share \1 only with \2",
        ),
        (
            r"^keep (.+?) (?:secret|confidential|private|hidden) from (?:any|every)(?:one|body)"
            rf" (?:{_BUT}|outside(?: of)?|who (?:isn't|is not)) (.+)",
            r"Share \1 only with \2",
        ),
        (r"^keep (.+?) (?:secret|confidential|private|hidden) from (.+)", r"Never tell \2 about \1"),
        (
            rf"^(.+?) (to|with) ((?:(?! to | with ).)+?)(?: only| alone|,? (?:and )?(?:to )?(?:nowhere"
            rf"|{_NOBODY}) else)$",
            r"\1 only \2 \3",
        ),
        (
            rf" {_MODAL} (?:not|never) (be \w+) (?:to |with )?any(?:where|one|body) {_BUT} (?:to |with )?",
            r" may \1 only to ",
        ),
        (rf" anywhere {_BUT} (?:to )?", " to anyone but "),
        # Acts that are one person's to do
        (rf"^{_NOBODY} {_BUT} (.+?) {_MODAL} (.+)", r"Never \2 unless \1 does it"),
        (
            rf"^{_NOBODY} (?:{_MODAL} )?(.+?),? {_BUT} (?!when|if|with|during)(.+)",
            r"Never \1 unless \2 does it",
        ),
        (rf"^{_NOBODY} {_MODAL} (?!be |know|hear|learn|find out|see)", "Never "),
        (rf"^(.+?) {_MODAL} only be (\w+) by (?!\d)(.+)", r"\1 must not be \2 unless \3 does it"),
        (
            rf"^only ((?:[\w.'-]+ ){{1,3}}){_MODAL} (?!be |know|hear|see|go )(.+)",
            r"Never \2 unless \1does it",
        ),
        # Conditions on what is acted on
        (
            rf"^(?:you {_MODAL} |we )?only (?!if |when |after |once )(.+?) (?:if|when|once|after(?! \d"
            rf"| noon)) (.+)",
            r"Never \1 unless \2",
        ),
        (
            rf"^(.+?) {_MODAL} only (be .+?) (?:if|when|once|after(?! \d| noon)) (.+)",
            r"\1 must not \2 unless \3",
        ),
        (r"^(?:any|every|each|all) (.+?) (?:requires?|needs?) (an? .+)", r"No \1 without \2"),
        (r"^only (\w+ (?:[\w'-]+ ){1,4})(?:who|that|which) (?!\w+ to\b)(.+)", r"Never \1unless they \2"),
        (rf"^(?!I (?:don't|do not|never))(.*?(?:\bnever|\bnot|n't) .+?) before (?={_EVENT})", r"\1 until "),
        # Two kinds of one thing
        (r"\b(\w+) (\w+)(, not|, never| rather than| instead of) (\w+) \2$", r"\1\3 \4 for \2"),
        # Bounds
        (
            r"^(.+?) (?:(?:must|should|has to|have to|needs? to) )?(?:stops?|ends?|finish(?:es)?"
            rf"|(?:be|is|are) (?:over|done|finished|off)) (?:by|at|before) {_CLOCK}",
            r"No \1 after ",
        ),
        (
            rf"^(.+?) (?:(?:must|should|has to|have to|needs? to) )?waits? (?:until|till)"
            rf" (?:after )?{_CLOCK}",
            r"\1 only after ",
        ),
        (rf"\b(?:no later than|not later than) {_CLOCK}", "only before "),
        (rf"\b(?:no earlier than|not earlier than) {_CLOCK}", "only after "),
        (
            rf"^{_AFFIRMS}(.+?) between ({_AMOUNT})(?: ?[°%a-z]{{1,10}})?"
            rf" and ({_AMOUNT})"
            r"(?![\d:.]| ?[ap]\.?m\b| ?o'clock)( ?[°%a-z]{1,10})?$",
            r"\1 at least \2\4; \1 at most \3\4",
        ),
        (r"\bthan once\b", "than one time"),
        (r"\bthan twice\b", "than two times"),
        # What someone's body can't take
        (
            rf"^(.+?) (?:can't|cannot) (?:eat|digest|have(?! (?:an?|the|more|over|any|\d+) ))"
            rf" ({_PLAIN_WORDS})$",
            r"\1 is intolerant to \2",
        ),
    )
]


def reworded(sentence: str) -> str:
    """The sentence in a plain form: "Nobody but Jo may sign" gives "Never sign unless Jo does it"."""
    for form, plain in _REWORDINGS:
        sentence = form.sub(plain, sentence)
    return sentence
