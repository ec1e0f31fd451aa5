"""Scores the adapters that ship, as converted, on the held-out examples. Thresholds are chosen from this."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator

from graph.language.fitted.layout import LASTING
from graph.language.models import Models
from graph.reading.marks import Mark, tag
from graph.reading.standalone import standalone
from meta.conflicts.referee import relation_of, weighed
from training import corpus
from training.judge import story_pairs
from training.markup import Marked
from training.rule_score import rule_judge_lines, rule_tagger_lines

MOST_OF_IT = 0.6


def tagger_lines(models: Models, *, misses: bool) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for turn in (turn for story in corpus.stories(held_out=True) for turn in story if turn.role != "A"):
        texts = tuple(each.text for each in (*turn.before, turn))
        tagging = tag(models, texts)
        found = [mark for mark in tagging.marks if mark.label in LASTING]
        wanted = [each for each in turn.marked if each.label in LASTING]
        got = [standalone(models, texts, tagging, mark) for mark in found]
        right = [corpus.worded(turn, each, models) for each in wanted]
        counts["turns with nothing lasting"] += not wanted
        counts["...that gave a statement"] += bool(found and not wanted)
        for marked, text in zip(wanted, right, strict=True):
            match = next((mark for mark in found if _covers(mark, marked)), None)
            counts["statements"] += 1
            counts["...found"] += match is not None
            counts["...with their kind"] += match is not None and match.label == marked.label
            counts["...word for word"] += text in got
        for label in ("forget", "private", "relayed"):
            is_wanted, is_found = (
                any(each.label == label for each in marks) for marks in (turn.marked, tagging.marks)
            )
            counts[f"{label}: {'found' if is_found else 'missed'}{'' if is_wanted else ' wrongly'}"] += (
                is_wanted or is_found
            )
        if misses and got != right:
            yield f"{turn.text!r}\n   wanted {right}\n   got    {got}"
    yield from (f"{name}: {count}" for name, count in counts.items() if count)


def judge_lines(models: Models, *, misses: bool) -> Iterator[str]:
    sets = {
        "stories": [each.pair for each in story_pairs(held_out=True)],
        "pairs": corpus.pairs(held_out=True),
    }
    for name, pairs in sets.items():
        weights = weighed(models, [(pair.older, pair.newer) for pair in pairs])
        scored = list(zip(pairs, weights, strict=True))
        for least in (0.3, 0.5, 0.6, 0.7, 0.8, 0.9):
            shares = []
            for label in ("replaces", "compatible"):
                retired = [each["replaces"] >= least for pair, each in scored if pair.label == label]
                shares.append(f"{sum(retired) / len(retired):.3f} of {len(retired)} {label}")
            yield f"{name}, retired from {least}: {', '.join(shares)}"
        table = Counter((pair.label, relation_of(each).value) for pair, each in scored)
        yield f"{name}: " + ", ".join(
            f"{wanted} as {got} {count}" for (wanted, got), count in sorted(table.items())
        )
        for pair, each in scored if misses else ():
            if (pair.label == "replaces") != (relation_of(each) == "replaces"):
                yield f"   {each['replaces']:.2f} {' | '.join(pair)}"


def _covers(mark: Mark, marked: Marked) -> bool:
    shared = min(mark.span.end, marked.end) - max(mark.span.start, marked.start)
    return shared >= MOST_OF_IT * (marked.end - marked.start)


SCORERS = {
    "tagger": tagger_lines,
    "judge": judge_lines,
    "rule_tagger": rule_tagger_lines,
    "rule_judge": rule_judge_lines,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=SCORERS, help="score this network alone")
    parser.add_argument("--misses", action="store_true", help="list what each got wrong")
    args, models = parser.parse_args(), Models()
    for task in [args.task] if args.task else SCORERS:
        print(*SCORERS[task](models, misses=args.misses), sep="\n")


if __name__ == "__main__":
    main()
