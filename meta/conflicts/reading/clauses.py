"""Cutting a sentence into clauses, and a clause into subject, verb and the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.cues import Cue
from meta.conflicts.reading.lexicon import BE
from meta.conflicts.reading.phrases import Phrase, split_phrases
from meta.conflicts.reading.words import FINITE, Word, cues_of, keys_of


class Clause(NamedTuple):
    words: list[Word]
    subject: tuple[Word, ...]
    verbs: list[Word]
    """From the first auxiliary to the main verb."""
    phrases: tuple[Phrase, ...]
    rejected: frozenset[str]

    @property
    def verb(self) -> Word | None:
        """The main verb. Where it is a cue, such as "allowed", this is its auxiliary."""
        if self.verbs and self.verbs[-1].is_content:
            return self.verbs[-1]
        return next((word for word in reversed(self.verbs) if word.is_verb and not word.cue), None)


def split_clauses(words: list[Word]) -> Iterator[Clause]:
    """Cut at each connective that has a verb on both sides."""
    pieces: list[list[Word]] = [[]]
    for word in words:
        if word.text in lexicon.CONNECTIVES and not word.cue:
            pieces.append([])
        pieces[-1].append(word)
    clause: list[Word] = []
    for piece in pieces:
        stands_alone = _has_verb(piece) or [word.text for word in piece[1:3]] == ["no", "more"]
        if stands_alone and _has_verb(clause):
            yield _divide(clause)
            clause = []
        clause += piece
    yield _divide(clause)


def _has_verb(words: list[Word]) -> bool:
    return Cue.ENDED in cues_of(words) or any(
        word.is_verb and word.tag != "VBG" and not word.cue for word in words
    )


def _divide(words: list[Word]) -> Clause:
    words, rejected = _take_rejected(_without_preamble(words))
    start = _verb_start(words)
    start, end = (0, 0) if start is None else (start, _verb_end(words, start))
    subject, fronted = _take_fronted([word for word in words[:start] if not word.cue])
    subject = _without_asides(subject)
    refers = any(word.is_content or word.text in lexicon.SELF | lexicon.PRONOUNS for word in subject)
    phrases = (*split_phrases(words[end:]), *fronted)
    return Clause(words, tuple(subject) if refers else (), words[start:end], phrases, rejected)


def _without_preamble(words: list[Word]) -> list[Word]:
    """Drop "and", "sorry," and "I was wrong about the cause,", which are no part of the claim."""
    texts = [word.text for word in words]
    if "," in texts and Cue.CORRECTION in words[0].cue and "about" in texts[: texts.index(",")]:
        words = words[texts.index(",") :]
    while words and (words[0].text in lexicon.CONNECTIVES or words[0].cue & (Cue.CORRECTION | Cue.INSTEAD)):
        words = words[1:]
    return words


def _take_rejected(words: list[Word]) -> tuple[list[Word], frozenset[str]]:
    """Split off "no X,", ", not X", "instead of X" and "rather than X"."""
    texts = [word.text for word in words]
    if "," in texts[:5] and Cue.NOT in words[0].cue and Cue.ENDED not in words[0].cue:
        cut = texts.index(",")
        if not _has_verb(words[:cut]) and keys_of(words[cut:]):
            return words[cut + 1 :], keys_of(words[:cut])
    for index in range(1, len(words) - 1):
        contrast = words[index].cue == Cue.NOT and texts[index - 1] in (",", "and") and keys_of(words[:index])
        if contrast or texts[index - 1 : index + 1] in (["instead", "of"], ["rather", "than"]):
            end = texts.index(",", index) if "," in texts[index:] else len(words)
            rejected = words[index + 1 : end]
            return words[: index - 1] + [word for word in rejected if word.cue] + words[end:], keys_of(
                rejected
            )
    return words, frozenset()


def _take_fronted(words: list[Word]) -> tuple[list[Word], list[Phrase]]:
    """The subject, and any phrase that comes before it: "In winter, Greta"."""
    if not words or words[0].text not in lexicon.PREPOSITIONS:
        return words, []
    starts = (
        index + (word.text == ",")
        for index, word in enumerate(words)
        if index > 1 and (word.text in (",", "the") or word.tag in ("PRP", "PRP$") or word.is_name)
    )
    start = next(starts, len(words))
    return words[start:], split_phrases(words[:start])


def _without_asides(subject: list[Word]) -> list[Word]:
    """Drop what talk puts around "I" and "we": "hello, I", "I usually"."""
    rest = [word for word in subject if word.tag not in ("UH", "RB", ",")]
    return rest if [word.text for word in rest] in (["i"], ["we"]) else subject


def _verb_start(words: list[Word]) -> int | None:
    plain = [index for index, word in enumerate(words) if not word.cue and word.text != "just"]
    if not plain or _is_notice(words):
        return None
    phrasal = [i for i, word in enumerate(words) if word.cue & (Cue.ENDED | Cue.CHANGED) or word.tag == "MD"]
    if _opens_command(words, plain[0]) and plain[0] <= min(phrasal, default=plain[0]):
        return plain[0]
    finite = [index for index in plain if words[index].tag in FINITE and not words[index].is_name]
    main = [index for index in finite if words[index].is_root or words[index].is_auxiliary]
    return min((main or finite) + phrasal, default=None) if finite or phrasal else _guess_verb(words, plain)


def _is_notice(words: list[Word]) -> bool:
    """Whether it reads like "No force pushes", whose nouns the tagger takes for verbs."""
    has_auxiliary = any(word.key == BE or word.tag == "MD" for word in words)
    return words[0].text == "no" and bool(words[0].cue) and not has_auxiliary


def _opens_command(words: list[Word], index: int) -> bool:
    """After "always", "never" or "please" comes a verb, whatever the tagger says."""
    word = words[index]
    if word.key == "do":
        return Cue.NOT in cues_of(words[index + 1 : index + 2])
    urged = cues_of(words[:index]) & (Cue.RULE | Cue.NOT) and words[0].text != "no"
    return bool(urged) and word.is_content and not word.is_name


def _guess_verb(words: list[Word], plain: list[int]) -> int | None:
    """Where no finite verb was tagged: a colon, a bare verb, or one that was taken for a noun."""
    first, *rest = plain
    guesses = (
        [i for i in rest if words[i].text == ":"],
        [i for i in plain if words[i].is_verb and (words[i].is_root or i == first)],
        [i for i in rest if words[i].tag == "NNS" and words[i].is_root],
        [i for i in plain if words[i].key in lexicon.KNOWN_VERBS and words[i].text.endswith(("s", "ed"))],
        [first] if words[first].is_root and words[first].is_content else [],
    )
    return next((found[0] for found in guesses if found), None)


def _verb_end(words: list[Word], start: int) -> int:
    end = start + 1
    for index in range(end, len(words)):
        word = words[index]
        if word.cue or (word.tag == "RB" and word.text in lexicon.FILLER):
            continue
        if not _continues(words[end - 1], words[end:index], word, words[index + 1 : index + 2]):
            break
        end = index + 1
    return end


def _continues(last: Word, between: list[Word], word: Word, following: list[Word]) -> bool:
    """Whether `word` is the verb that the auxiliary `last` leads to."""
    if word.is_name or not (last.is_auxiliary or last.tag == "MD" or last.key in (BE, "get", "have", "do")):
        return False
    if word.is_verb:
        return True
    if last.key == BE and word.text.endswith("ed"):
        governs = any(each.text in lexicon.PREPOSITIONS for each in following)
        return governs or ("-" in word.text and last.text == BE)
    return word.is_content and (last.tag == "MD" or (last.key == "do" and Cue.NOT in cues_of(between)))
