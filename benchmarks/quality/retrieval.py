"""The suites that ask questions. `sets` describes their files.

No question reinforces what it finds, so their order doesn't matter.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks import datasets
from benchmarks.quality.sets import EditChain, Haystack, HopQuestion, Passage, read
from benchmarks.quality.trial import EARLIER, LATER, Outcome, Trial, coverage
from memory import Hit, InvalidInput
from memory.demo.locomo import LocomoQuestion, episode, read_locomo

ADVERSARIAL = 5
"""LoCoMo's category of questions with a false premise."""
HOP_SETS = ("musique", "hotpotqa", "2wiki")


def locomo(trial: Trial) -> Iterator[Outcome]:
    """A store for each conversation, with every turn as an episode. The limit counts conversations.

    `recall@5` and `recall@10` say how much of a question's evidence those hits hold. `precision@1` says
    whether the first hit is evidence, and `hit@5` whether any of five is, adversarial questions aside.
    """
    for conversation in read_locomo(trial.file("locomo*.json"))[: trial.limit]:
        with trial.empty_store() as mem:
            mem.remember_many(conversation.turns)
            for question in conversation.questions:
                hits = mem.recall(question.text, 10, now=conversation.now, reinforce=False)
                yield _ranked_turns(question, _origins(hits))


def _ranked_turns(question: LocomoQuestion, turns: list[Any]) -> Outcome:
    first, five, ten = (coverage(question.evidence, turns[:k]) for k in (1, 5, 10))
    marks = {"precision@1": first > 0, "recall@5": five, "recall@10": ten}
    if question.category != ADVERSARIAL:
        marks["hit@5"] = five > 0
    return Outcome(question.text, marks, five > 0)


def longmemeval(trial: Trial) -> Iterator[Outcome]:
    """A store for each question. Sessions rank by their best turn among 50 hits.

    The five best hold one of the answer's sessions for `hit@5`, and all of them for `all@5`.
    """
    for haystack in trial.rows("longmemeval_s*.json*", Haystack):
        with trial.empty_store() as mem:
            mem.remember_many(list(_episodes(haystack)))
            hits = mem.recall(haystack.question, 50, now=haystack.question_date, reinforce=False)
        sessions = (haystack.haystack_session_ids[int(key)] for key in _origins(hits) if key is not None)
        found = coverage(haystack.answer_session_ids, list(dict.fromkeys(sessions))[:5])
        yield Outcome(haystack.question, {"hit@5": found > 0, "all@5": found == 1}, found == 1)


def _episodes(haystack: Haystack) -> Iterator[dict[str, Any]]:
    """The store sees only a session's position, since the id of one that holds the answer says so."""
    for position, turns in enumerate(haystack.haystack_sessions):
        session, at = str(position), haystack.haystack_dates[position]
        yield from (episode(t.content, t.role, session, at, session) for t in turns if t.content.strip())


def multihop(trial: Trial) -> Iterator[Outcome]:
    """A store for each corpus. The limit counts corpora.

    `recall@5` says how many of a question's supporting passages are in `reason`'s evidence, as a share.
    """
    if not trial.data.is_dir():
        raise InvalidInput(
            f"multihop reads several files, so it needs a folder, and {trial.data} is not one."
        )
    sets = {name: _hop_set(trial, name) for name in HOP_SETS[: trial.limit]}
    for name, (corpus, questions) in sets.items():
        texts = [f"{each.title}\n{each.text}" if trial.titles else each.text for each in corpus]
        with trial.empty_store() as mem:
            mem.remember_many(
                [
                    {"text": text, "memory_type": "reference", "metadata": {"key": position}}
                    for position, text in enumerate(texts)
                ]
            )
            for asked in questions:
                found = coverage(asked.gold, _origins(mem.reason(asked.question, 5).evidence))
                yield Outcome(asked.question, {"recall@5": found, f"{name}_recall@5": found}, found == 1)


def _hop_set(trial: Trial, name: str) -> tuple[list[Passage], list[HopQuestion]]:
    corpus = read(datasets.find(trial.data, f"{name}_corpus.json*"), Passage)
    path = datasets.find(trial.data, f"{name}_questions.json*")
    questions = read(path, HopQuestion)
    if (last := max(max(asked.gold) for asked in questions)) >= len(corpus):
        raise InvalidInput(f"{path} cites passage {last}, but the corpus ends at {len(corpus) - 1}.")
    return corpus, questions


def updates(trial: Trial) -> Iterator[Outcome]:
    """One store, told every fact and then, 30 days on, every edited fact. The limit counts chains.

    `current@1` asks each edit's own question and wants the edited fact first. `chain@10` asks the
    question that spans a chain, and wants all of its edited facts in ten pieces of evidence.
    """
    chains = trial.rows("mquake*.json*", EditChain)
    edits = {edit.after: edit for chain in chains for edit in chain.requested_rewrite}
    originals = dict.fromkeys(edit.before for edit in edits.values())
    with trial.empty_store() as mem:
        mem.remember_many([{"text": text, "at": EARLIER} for text in originals])
        mem.remember_many([{"text": text, "at": LATER} for text in edits])
        for edit in edits.values():
            is_first = any(hit.text == edit.after for hit in mem.recall(edit.question, 1, reinforce=False))
            yield Outcome(edit.question, {"current@1": is_first}, is_first)
        for chain in chains:
            evidence = {hit.text for hit in mem.reason(chain.questions[0], 10).evidence}
            is_whole = all(edit.after in evidence for edit in chain.requested_rewrite)
            yield Outcome(chain.questions[0], {"chain@10": is_whole}, is_whole)


def _origins(hits: Iterable[Hit]) -> list[Any]:
    """The key that each hit was stored with. What the store derived by itself ranks as None."""
    return [hit.metadata.get("key") for hit in hits]
