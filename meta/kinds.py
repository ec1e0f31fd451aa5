"""Inferring what kind of memory a text is, from its grammar."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from graph.errors import ModelUnavailable
from graph.records import MemoryType

if TYPE_CHECKING:
    from spacy.tokens import Span

    from graph.language.models import Models

LONGEST_STATEMENT = 1000
"""A text of more characters is a document."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("\n", ""), re.IGNORECASE | re.MULTILINE)


# The patterns are the ordinary English ways to perform each speech act, written from general
# knowledge of the language. They only ever see LONGEST_STATEMENT characters.
_SELF = r"\b(?:i|we|(?:the )?user)(?:'m|'d|'ve|'re)?"
_STEP = _pattern(r"(?:^|\s)(?:step )?\d[.):]\s")
_PROCEDURE = _pattern(r"""
^(?:how to|steps (?:to|for))\b.*:|^to \w+[^.]*[,:].*\bthen\b|^first,? (?!i\b|we\b).*\bthen\b
""")
_CORRECTION = _pattern(r"""
^(?:correction|typo|oops|scratch that|my (?:mistake|bad))\b|^(?:actually|sorry|no),.*, not\b|^actually,
|\bi (?:was wrong|(?:had|got) (?:that|it) wrong|meant|misspoke|misread|misremembered)\b
|\bthat(?:'s| is| was) (?:wrong|incorrect|not right)\b
""")
_IDENTITY = _pattern(r"""
^you(?: are|'re) (?:an?|the|my|our) (?:[\w-]+,? ){0,5}
(?:assistant|agent|bot|tutor|coach|advis[eo]r|expert|reviewer|engineer|concierge|companion|helper)\b
|^(?:act|behave) as\b|^your (?:name|role|persona|personality|job) is\b|^you are (?-i:[A-Z])\w+, (?:an?|the)\b
|^i(?: am|'m) (?:\w+, )?an? (?:[\w-]+,? ){0,3}(?:ai|chatbot|(?:ai|virtual|helpful|coding) (?:assistant
|agent))\b
(?! (?:engineer|researcher|developer))
""")
_GOAL = _pattern(rf"""
\b(?:my|our|the|your) (?:\w+ ){{0,2}}(?:goal|aim|objective|ambition|mission|resolution)\b.{{0,30}}\bis\b
|^(?:goal|objective):|{_SELF} (?:am |are |is )?(?:aim|aiming|aspire|striving|determined|working towards?)\b
|{_SELF} (?:wants?|hopes?|plans?|intends?) to\b.*\b(?:by|within|this year|next year|someday|one day)\b
|{_SELF} wants? to (?:learn|become|finish|reach|save|lose|achieve)\b
""")
_COMMITMENT = _pattern(r"""
\b(?:i|we)(?:'ve| have)? (?:promised?|committed|commit to|agreed to|pledged?|vowed?)\b
|\b(?:i|we) (?:told|assured) .{1,60}\b(?:i|we)(?:'d|'ll| would| will)\b
|\b(?:i|we)(?:'ll| will) (?!be\b|probably\b|never\b)\w+.*
\b(?:by|before|tomorrow|tonight|on \w+day|next week|get back to you)\b
""")
_PREFERENCE = _pattern(rf"""
\b(?:prefer\w*|favou?rites?|aversion|averse|dislikes?|go-to|pet peeve|fond of|partial to|keen on|soft spot)\b
|\b(?:can't|cannot|can not) (?:stand|bear|abide|tolerate|get enough)\b|\b(?:a|no) (?:\w+ )?fan of\b
|(?:'d|would) (?:much )?(?:rather|sooner)\b|\bnot (?:really )?(?:my (?:thing|style|cup of tea)|for me)\b
|{_SELF} (?:[\w']+ ){{0,3}}(?:interest(?:ed)? in|passionate about|obsessed with|care for|opposed to|drawn to
|(?:un)?comfortable|sick of|tired of|steer clear|stay away|stick (?:to|with)|insist on|gravitate|unwilling)\b
|\bi(?:'m| am) (?:\w+ly |not |so ){{0,2}}(?:into|against|only looking)\b|\bi (?:learn|work|think|focus|sleep
|like \w+) (?:best|better)\b
|\bi (?:\w+ly )?(?:cannot|can't) (?:eat|drink|handle|stomach)\b|\b(?:objection to|bias against
|fascinated by)\b
|\b(?:is|are) (?:so |totally )?my (?:thing|jam)\b|\b(?:better|best) for me\b
|\bi (?:\w+ly )?find\b.*\b(?:\w+(?:ing|ive|ful|some|ble|ant|less)|hard|difficult|dull|easier|too)\b
|\b(?:annoys?|bothers?|bores?|irritates?|frustrates?|appeals? to|suits?|works? (?:best|better) for) me\b
|\bdrives? me (?:crazy|mad|nuts)\b|\b(?:important|matters?) to me\b
|\bi (?:\w+ly )?(?:(?:don't|do not|never|only|won't|will not|will only|always) (?:\w+ly )?
(?:want|wish|eat|drink|wear|buy|use|watch|read|fly|choose|consider|stay|listen|play|shop|travel)
|follow an? .*diet)\b
""")
_LIKING = _pattern(r"""
like|love|enjoy|adore|hate|detest|loathe|despise|avoid|refuse|favou?r|value|prioriti[sz]e
""")
_STANDING = _pattern(r"""
\b(?:always|never|only|whenever|unless|instead of|rather than|from now on|going forward|in (?:the )?future
|by default|at all times|(?:every|each) time|no more than|your (?:answers|replies|responses|messages))\b
|\b(?:before|after|without|when) (?:\w+ing|you (?!can|get|go|have)\w+|approval|permission|any|every|each)\b
|, not\b|^(?:please )?stop (?!being|worrying)\w+ing\b
""")
_LEAD_IN = _pattern(r"^(?:(?:please|only|just|from now on|going forward|in (?:the )?future|by default),? )*")
_PROHIBITION = _pattern(r"""
^(?:please,? |(?:from now on|going forward),? )?(?:(?:do not|don't|dont|never|always|avoid|refrain from)\b
|under no circumstances|no [\w -]+ (?:on|after|before|without|during|over|than|allowed)\b)
""")
_MUST = _pattern(r"\bmust(?:n't)?\b(?!-)")
_GUESS = _pattern(r"""
\bmust(?:'ve| (?:not )?have (?:been|felt|had|taken|gone|made|cost|forgotten|left|lost|seen|done|got\w*)\b)
|\bmust (?:\w+ly )?(?:feel|love|like|hate|enjoy|miss|hurt|seem|(?:take|mean|cost) (?:a lot|so|ages|forever))\b
|\bmust be (?:so|such|really|quite|pretty|super)\b|\b(?:an?|absolute|definite|real|total) must\b
""")
"""A "must" that infers, whatever else the sentence says; or the noun."""
_DEMAND = _pattern(r"""
\bmust(?:n't| not| never| always| only)\b|\b(?:every|each|before|unless|without|at (?:least|most|all times))\b
|^(?:all|any)\b(?! (?:of )?(?:that|this|those|the|your)\b)
""")
_LIKELY_GUESS = _pattern(r"""
(?:^|[,-] |\b(?:s?he|it|that|this|they|there|those|some(?:thing|one|body)) )(?:\w+ly |sure )?must\b
|\bmust (?:have \w+ed|be (?:very )?(?:\w+ing|nice|hard|fun|tough|great|lovely|awesome|wonderful|proud|happy
|glad|thrilled|excited|tired|exhausted|relieved|upset|sad|busy|stressful|wrong|mistaken|broken|down|stuck))\b
|\bmust be (?:an?|the) (?:bug|mistake|typo|joke|relief|challenge|lot|great|good|nice|wrong|big|huge)\b
|\byou must (?:have (?:an?|some|so|lots)|be (?:an?|the|new))\b
""")
"""It infers unless the sentence has the marks of a demand."""
_OBLIGATION = _pattern(r"""
\bshall\b(?! (?:we|i)\b)|\bshould (?:always|never|only)\b|\bmay (?:be \w+ )?only\b
|\b(?:is|are) (?:capped at|read-only)\b
|\byou (?:may not|are not to|should not|shouldn't)\b
|\b(?:is|are)(?:n't| not| strictly| never| only)? (?:forbidden|prohibited|banned|allowed|permitted|mandatory
|off[- ]limits)\b|\b(?:requires?|needs?) (?:[\w']+ ){0,3}(?:approval|sign-off|permission|consent)\b
|\b(?:want|need) you to (?:always|never)\b
|^(?:nobody|no[ -]one|nothing) (?:(?:but|except|other than|apart from) .{1,60} (?:may|can|should|is to)\b
|(?:[\w/.'-]+ ){0,4}(?:may|is to)\b|(?:should|can) .*\b(?:but|except|unless|without)\b)
|^only (?!time\b|you\b|then\b)(?:[\w.'-]+ ){1,4}(?:may|can|should)\b|^no (?:[\w'-]+ ){1,4}(?:may|should)\b
|\b(?:is|are) (?:never|not) to be \w+(?:ed|en|t|d)\b|^(?:on no account|at no time|hands off)\b
|\b(?:may not|cannot|can't|should not|shouldn't) exceed\b|\bfor .{1,40} eyes only\b
|\b(?:has|have|needs?) to be (?:approved|authori[sz]ed|signed off|cleared) (?:by|with)\b
""")
_SMALL_TALK = _pattern(r"""
^(?:please )?(?:never|don't|dont|do not|always) (?:ever )?(?:give up|worry|mind|quit|lose (?:hope|heart)
|stop (?:believing|dreaming|learning|trying)|be (?:sad|silly|shy|afraid|sorry|so|too hard|yourself)|get me
|mention it|let (?:it|that|them|anyone|anything)|say never|hesitate|feel|know|think|care|forget (?:that|how|i)
|believe in|follow your|look on|here|there|a|an|too late|again|happy|glad|good|great|nice)\b
|\b(?:i|we) must (?:say|admit|confess|go|try|catch up|meet up|get together)\b
|^(?:don't|do not) forget\b(?!.*\b(?:always|never|every|whenever)\b)|, but (?:it|they)\b|\btrust me\b
|^(?:nobody|no[ -]one|nothing|only) .*\b(?:can|may) (?:\w+ly |ever )?(?:know|understand|tell|imagine|beat
|compare|stop|replace|take (?:that|it|away)|make (?:me|you)|help|do it alone)\b
|^no (?:\w+ )?(?:worries|problems?|idea|luck|news|plans)\b
""")


def infer_type(text: str, models: Models) -> MemoryType:
    """The kind of memory that a text states. Anything unclear is a fact.

    Without the spaCy pipeline only the patterns run, which miss some rules and preferences.
    """
    if len(text) > LONGEST_STATEMENT:
        return MemoryType.REFERENCE
    plain = text.strip().replace("’", "'")
    if len(_STEP.findall(plain)) > 1 or _PROCEDURE.search(plain):
        return MemoryType.PROCEDURE
    try:
        sentences = [(each.text, each) for each in models.parse([text])[0].sents]
    except ModelUnavailable:
        return _kind(plain, None)
    kinds = (_kind(words.strip().replace("’", "'"), parse) for words, parse in sentences)
    return next((kind for kind in kinds if kind is not MemoryType.FACT), MemoryType.FACT)


def _kind(text: str, parse: Span | None) -> MemoryType:
    if text.endswith("?"):
        return MemoryType.FACT
    if _IDENTITY.search(text):
        return MemoryType.IDENTITY
    if _is_rule(text, parse):
        return MemoryType.CONSTRAINT
    if _GOAL.search(text):
        return MemoryType.GOAL
    if _PREFERENCE.search(text) or (parse is not None and _states_liking(parse)):
        return MemoryType.PREFERENCE
    if _COMMITMENT.search(text):
        return MemoryType.COMMITMENT
    return MemoryType.CORRECTION if _CORRECTION.search(text) else MemoryType.FACT


def _is_rule(text: str, parse: Span | None) -> bool:
    """A standing instruction: an obligation, or a command that holds for more than one occasion."""
    if _SMALL_TALK.search(text):
        return False
    if _OBLIGATION.search(text) or _must_obliges(text):
        return not re.match(r"i\b(?! (?:want|need) you)", text, re.IGNORECASE)
    if _PROHIBITION.search(text):
        # "Never been there" and "Always loved it" only leave out their subject.
        return parse is None or len(parse) < 2 or parse[1].tag_ not in ("VBD", "VBN", "VBG", "VBZ")
    return parse is not None and _is_command(parse) and bool(_STANDING.search(text))


def _must_obliges(text: str) -> bool:
    """As in "The build must be green", and unlike "The server must be down"."""
    if not _MUST.search(text) or _GUESS.search(text):
        return False
    return bool(_DEMAND.search(text)) or not _LIKELY_GUESS.search(text)


def _is_command(sentence: Span) -> bool:
    """Whether it opens with a bare verb. The tagger takes many for nouns, so any word may be one."""
    lead_in = _LEAD_IN.match(sentence.text)
    words = [word for word in sentence if word.idx - sentence.start_char >= (lead_in.end() if lead_in else 0)]
    if not words or words[0].lower_ in ("let", "thank", "thanks", "love", "hope", "feel", "have"):
        return False
    has_statement = any(word.dep_ in ("nsubj", "nsubjpass") and word.head == sentence.root for word in words)
    if words[0].tag_ == "VB":
        return not has_statement
    is_verbless = not any(word.tag_ in ("VBZ", "VBP", "VBD", "MD") for word in words)
    return is_verbless and words[0].tag_ in ("NN", "NNP") and len(words) > 3


def _states_liking(sentence: Span) -> bool:
    """A verb of liking in the present, about something that is named: not "I love it"."""
    for verb in sentence:
        if not _LIKING.fullmatch(verb.lemma_) or verb.tag_ not in ("VB", "VBP", "VBZ"):
            continue
        roles = {child.dep_: child for child in verb.children}
        if verb.dep_ == "conj":
            roles = {child.dep_: child for child in verb.head.children if child.dep_ == "nsubj"} | roles
        subject, liked = roles.get("nsubj"), roles.get("dobj") or roles.get("xcomp") or roles.get("advcl")
        wished = any(child.lower_ in ("would", "'d") for child in verb.children)
        if subject is None or subject.lower_ == "you" or wished or liked is None:
            continue
        if liked.pos_ != "PRON" or len(list(liked.subtree)) > 1 or "advcl" in roles:
            return True
    return False
