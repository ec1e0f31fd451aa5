"""Two claims about one subject that give different values: can both hold?"""

from __future__ import annotations

from meta.conflicts.contrast import Contrast
from meta.conflicts.evidence import APART, LIKELY, RIVAL, SURE, UNCLEAR, Evidence, Grade
from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.lexicon import BE
from meta.conflicts.reading.phrases import MEASURES, TIMES, Kind, Phrase, same_measure, same_value


def compare_values(old: Claim, new: Claim) -> Evidence:
    """One phrase that differs is a rival value. Two mean that the claims are about different things."""
    if old.attribute and new.attribute and old.attribute != new.attribute and not new.has(Cue.CHANGED):
        return APART
    before, after = _own_phrases(old, new), _own_phrases(new, old)
    if len(before) > 1 and [each.preposition for each in before] == [each.preposition for each in after]:
        return APART
    if new.has(NEWS) or any(each.preposition == "from" for each in after[1:]):
        after = _without_circumstances(old, new, after)
    if len(before) != 1 or len(after) != 1 or not _same_predicate(old, new):
        return UNCLEAR
    contrast = Contrast(old, new, before[0], after[0])
    if old.has(Cue.NOT):
        return _compare_denials(contrast)
    if old.has(Cue.PAST) and new.has(Cue.PAST) and not (new.has(Cue.CORRECTION) or old.attribute):
        return _compare_events(contrast)
    if old.is_directive and not old.subject and not contrast.kinds <= MEASURES:
        return _compare_instructions(contrast)
    if contrast.kinds & MEASURES:
        return _compare_measures(contrast)
    return _compare_things(contrast) if contrast.same_slot else APART


def _own_phrases(claim: Claim, other: Claim) -> list[Phrase]:
    """The phrases that say something which the other claim doesn't."""
    return [phrase for phrase in claim.phrases if not phrase.keys <= claim.said_by(other) | lexicon.TIES]


def _without_circumstances(old: Claim, new: Claim, phrases: list[Phrase]) -> list[Phrase]:
    """Drop when and how a change came about: "joined Acme in March"."""
    if old.attribute and old.attribute == new.attribute:
        return phrases[:1]
    starts = (each for each in phrases[1:] if each.preposition in ("from", "since") and each.kind() in TIMES)
    dated = [*starts, *(each for each in phrases[1:] if each.is_occasion and new.has(Cue.CHANGED))]
    return [phrase for phrase in phrases if phrase not in dated]


def _same_predicate(old: Claim, new: Claim) -> bool:
    if old.verb == new.verb or old.verb in new.terms or new.verb in old.terms or new.has(Cue.CHANGED):
        return True
    if old.attribute and new.attribute:
        return old.attribute == new.attribute
    return any(not claim.verb or claim.verb in lexicon.LIGHT_VERBS for claim in (old, new))


def _compare_denials(contrast: Contrast) -> Evidence:
    """Denials add up, unless one moves the other's limit: "never over $200", "never over $500"."""
    before, after = contrast.before, contrast.after
    is_limit = before.preposition == after.preposition and before.preposition in lexicon.LIMITS
    comparable = contrast.kinds == {Kind.CLOCK} or (
        contrast.kinds == {Kind.AMOUNT} and same_measure(before, after)
    )
    return SURE if is_limit and comparable and contrast.same_verb else APART


def _compare_events(contrast: Contrast) -> Evidence:
    """People do many things, but what was done to a named thing was usually done once."""
    old = contrast.old
    done_to = old.passive or (old.verb == BE and not old.is_personal)
    return RIVAL if done_to and contrast.same_frame and Kind.NAME in contrast.kinds else APART


def _compare_measures(contrast: Contrast) -> Evidence:
    """Amounts and times, of which a thing has one at a time."""
    old, new, kinds = contrast.old, contrast.new, contrast.kinds
    if len(kinds) > 1:
        numbered = all(phrase.has_number for phrase in (contrast.before, contrast.after))
        if not (numbered and new.has(NEWS) and Kind.DAY not in kinds):
            return UNCLEAR if Kind.AMOUNT in kinds else APART
    if same_value(contrast.before, contrast.after):
        return APART
    if not contrast.same_slot or old.is_indefinite or (old.has(Cue.WHEN) and not new.has(Cue.CORRECTION)):
        return APART
    if Kind.AMOUNT in kinds and not same_measure(contrast.before, contrast.after):
        return UNCLEAR if new.has(NEWS) and not contrast.same_frame else APART
    if not new.has(NEWS):
        if kinds & TIMES and (doubt := _many_times(contrast)):
            return doubt
        if old.verb in lexicon.MANY_VALUED_VERBS - lexicon.COUNTING_VERBS:
            return UNCLEAR
    same_length = len(contrast.before.keys) == len(contrast.after.keys)
    return SURE if contrast.same_frame and same_length else LIKELY


def _many_times(contrast: Contrast) -> Evidence | None:
    """An event has one date, but a person has many appointments and a habit many days."""
    old, value = contrast.old, contrast.before
    objects = [phrase for phrase in old.phrases if not phrase.preposition and phrase is not value]
    if value.preposition in lexicon.LIMITS or old.attribute:
        return None
    if any(phrase.is_indefinite for phrase in objects):
        return APART
    if (old.is_personal or not old.subject) and old.verb != BE:
        return APART if objects or Kind.DAY in contrast.kinds else None
    if any(word.text.endswith("days") for word in value.content):
        return APART if objects else RIVAL
    return None


def _compare_instructions(contrast: Contrast) -> Evidence:
    """Two things to do add up. Two ways to do one thing don't."""
    old, new = contrast.old, contrast.new
    if old.terms.isdisjoint(new.terms) and not contrast.same_verb:
        return APART
    if contrast.kinds == {Kind.QUALITY}:
        return LIKELY if contrast.shares_word and contrast.same_verb else contrast.if_alike()
    if not contrast.same_slot:
        return APART
    if new.has(Cue.INSTEAD | Cue.CHANGED | Cue.CORRECTION):
        return LIKELY
    if old.verb in lexicon.SPEECH_VERBS and contrast.before.preposition in lexicon.MANNERS:
        return LIKELY if new.has(NEWS) else contrast.if_alike()
    if old.attribute == new.attribute == "name" and contrast.kinds == {Kind.NAME} and new.has(NEWS):
        return SURE
    if old.verb in ("use", "call") and contrast.before is old.phrases[0]:
        if contrast.shares_word:
            return LIKELY
        return contrast.if_alike() if new.has(NEWS) or _has_purpose(old) else APART
    return UNCLEAR if new.has(NEWS) else APART


def _compare_things(contrast: Contrast) -> Evidence:
    old, new = contrast.old, contrast.new
    identifies = (old.verb == BE and not contrast.before.preposition) or old.attribute == "name"
    if identifies and old.head in lexicon.MANY_VALUED_NOUNS:
        if new.has(Cue.CORRECTION | Cue.INSTEAD):
            return LIKELY
        return RIVAL if contrast.kinds == {Kind.NAME} and old.owner != old.speaker else APART
    is_also_kin = old.is_personal and old.verb == BE and (new.values - old.values) & lexicon.PEOPLE
    if old.is_indefinite or (is_also_kin and not new.has(Cue.CORRECTION | Cue.INSTEAD)):
        return APART
    if new.has(Cue.CHANGED):
        return _compare_change(contrast)
    if _one_valued(old, contrast.before) and _one_valued(new, contrast.after):
        return _compare_one_valued(contrast)
    return _compare_open(contrast)


def _one_valued(claim: Claim, value: Phrase) -> bool:
    """A well-known attribute, a description ("my manager is"), or a sort ("the position of")."""
    first = next((phrase for phrase in claim.phrases if not phrase.keys <= lexicon.TIES), None)
    if claim.attribute:
        return value is first
    if claim.verb == BE and claim.subject and not claim.is_personal:
        classifies = value.is_indefinite and value.kind() is not Kind.NAME and not claim.has(Cue.CORRECTION)
        return value is first and not classifies and value.preposition in lexicon.POSITIONS | {""}
    return value.names_its_sort and value is first


def _compare_one_valued(contrast: Contrast) -> Evidence:
    old, kinds = contrast.old, contrast.kinds
    is_attribute = bool(old.topic & lexicon.ATTRIBUTE_NOUNS) and not contrast.before.preposition
    if (old.verb, contrast.before.preposition) in lexicon.SHAREABLE and not (
        contrast.shares_word or contrast.new.has(NEWS)
    ):
        return RIVAL
    if kinds == {Kind.NAME}:
        # One place can lie inside another, which only the entailment model knows.
        described = old.verb == BE and not contrast.before.preposition and old.is_described
        sorted_alike = contrast.before.names_its_sort and contrast.shares_word
        sure = (is_attribute or described or sorted_alike) and not contrast.before.is_indefinite
        nests = old.topic & lexicon.NESTING_NOUNS and not contrast.before.has_number
        if contrast.same_frame and sure and (contrast.new.has(NEWS) or not nests):
            return SURE
        names = (contrast.before.text, contrast.after.text)
        return LIKELY if contrast.new.has(NEWS) else Evidence(Grade.LIKELY, names=names)
    if kinds == {Kind.QUALITY}:
        return contrast.if_alike()
    if contrast.before.names_its_sort and contrast.shares_word and contrast.same_frame:
        return SURE
    if old.attribute in ("place", "employer"):
        return LIKELY if contrast.shares_word else UNCLEAR
    if len(kinds) == 1 or is_attribute or old.attribute or contrast.new.has(NEWS):
        return LIKELY
    return contrast.if_alike()


def _compare_change(contrast: Contrast) -> Evidence:
    """The speaker says that something changed. Was it what the older claim told?"""
    old, new = contrast.old, contrast.new
    located = old.attribute == "place" or (old.verb == BE and contrast.before.preposition in lexicon.PLACES)
    if contrast.shares_word and old.verb not in lexicon.ATTITUDES:
        return LIKELY
    if new.attribute and (new.attribute == old.attribute or (located and new.attribute == "place")):
        return LIKELY if len(contrast.kinds) == 1 or not old.is_personal else UNCLEAR
    if old.attribute == "material" and new.verb not in lexicon.REMAKING_VERBS:
        return contrast.if_alike()
    if (new.passive or not new.is_personal) and (old.attribute or old.verb in (BE, "use")):
        return LIKELY
    if new.attribute or old.verb in lexicon.ATTITUDES:
        return UNCLEAR
    return contrast.if_alike()


def _compare_open(contrast: Contrast) -> Evidence:
    """Nothing says that the attribute has one value, so it takes the speaker's word to replace it."""
    old, new = contrast.old, contrast.new
    if contrast.shares_word and contrast.before.has_number and contrast.after.has_number:
        is_version = old.verb == "use" or old.attribute or (old.verb == BE and contrast.before.preposition)
        if is_version or new.has(Cue.INSTEAD | Cue.CORRECTION):
            return LIKELY
        return RIVAL if old.passive and contrast.same_frame else APART
    is_many_valued = old.verb in lexicon.MANY_VALUED_VERBS or new.verb in lexicon.ATTITUDES
    if is_many_valued or (old.verb == BE and contrast.before is not old.phrases[0]):
        return _compare_many_valued(contrast)
    is_target = contrast.before.preposition in lexicon.TARGETS and old.verb not in lexicon.LIGHT_VERBS
    if new.may_add or (is_target and not new.has(Cue.INSTEAD | Cue.CORRECTION)):
        return UNCLEAR if new.has(NEWS) else APART
    if new.has(NEWS):
        return (
            LIKELY if contrast.shares_word or (contrast.same_verb and old.verb != BE) else contrast.if_alike()
        )
    if not contrast.same_verb:
        return UNCLEAR
    if old.verb == "prefer" and (contrast.shares_word or _has_purpose(old)):
        return contrast.if_alike()
    if old.verb == BE and contrast.before.preposition in lexicon.PLACES and contrast.shares_word:
        return RIVAL
    if old.passive or old.verb == BE:
        return RIVAL if contrast.kinds == {Kind.NAME} else UNCLEAR
    return UNCLEAR if old.verb == "prefer" else APART


def _compare_many_valued(contrast: Contrast) -> Evidence:
    """Liking, owning or speaking one thing doesn't stop another."""
    old, new = contrast.old, contrast.new
    if new.has(Cue.INSTEAD | Cue.CORRECTION) and contrast.same_verb:
        if old.verb == BE and old.is_personal and not new.has(Cue.INSTEAD):
            return RIVAL  # "turns out I'm allergic to nuts" may be one more allergy
        only_emphatic = old.verb in lexicon.ATTITUDES and not contrast.shares_word
        return UNCLEAR if only_emphatic else LIKELY
    if old.verb == "use" and _has_purpose(old):
        is_role = any(phrase.preposition == "as" for phrase in old.phrases)
        return LIKELY if new.has(NEWS) or is_role else UNCLEAR
    if old.verb == "use" and new.has(NEWS) and not old.is_personal:
        return LIKELY if contrast.shares_word else contrast.if_alike()
    if old.verb == BE and contrast.same_frame and contrast.kinds == {Kind.NAME} and old.is_personal:
        return APART if old.values & lexicon.MANY_VALUED_NOUNS else UNCLEAR
    return APART if contrast.same_verb else UNCLEAR


def _has_purpose(claim: Claim) -> bool:
    return any(phrase.preposition in ("for", "as") for phrase in claim.phrases[1:])
