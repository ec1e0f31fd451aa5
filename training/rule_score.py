"""Scores the rule tagger and the rule judge on their held-out examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from graph.language.models import Models
from meta.policies.reading import read_rule
from training import corpus
from training.rule_judge import BREAKS, DOES, pair


def rule_tagger_lines(models: Models, *, misses: bool) -> Iterator[str]:
    kinds: Counter[tuple[str, str]] = Counter()
    parts: Counter[str] = Counter()
    for rule in corpus.rules(held_out=True):
        reading = read_rule(models, rule.texts[-1], "".join(rule.texts[:-1]))
        kinds[rule.kind, reading.kind] += 1
        wanted = {
            (part.role, text[part.start : part.end].strip("`"))
            for text, marked in zip(rule.texts, rule.parts, strict=True)
            for part in marked
        }
        clauses = reading.clauses if reading.kind in ("rule", "soft", "safety") else []
        got = {(role, each.strip("`")) for clause in clauses for role in clause for each in clause[role]}
        parts.update(marked=len(wanted), found=len(got), right=len(wanted & got))
        if misses and got != wanted:
            yield f"{rule.marked}\n   got {reading.kind} {sorted(got)}"
    yield "kinds: " + ", ".join(f"{wanted} as {got} {n}" for (wanted, got), n in sorted(kinds.items()))
    yield "parts, word for word: " + ", ".join(f"{count} {name}" for name, count in parts.items())


def rule_judge_lines(models: Models, *, misses: bool) -> Iterator[str]:
    for folder, head in (("actions", BREAKS), ("conventions", BREAKS), ("tools", DOES)):
        cases = [case for case in corpus.cases(folder, held_out=True) if case.rule]
        shares = [each[head] for each in models.judge_actions([pair(case, head) for case in cases])]
        scored = list(zip(cases, shares, strict=True))
        for least in (0.3, 0.5, 0.7, 0.8, 0.9, 0.97):
            found = [[share >= least for case, share in scored if case.breaks is x] for x in (True, False)]
            caught, false = (f"{sum(each) / len(each):.3f} of {len(each)}" for each in found)
            yield f"{folder}, from {least}: {caught} marked x, {false} marked o"
        for case, share in scored if misses else ():
            if case.breaks != (share >= 0.5):
                yield f"   {share:.2f} {' | '.join(pair(case, head))}"
