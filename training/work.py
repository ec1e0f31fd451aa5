"""Fits `memory/work/fitted.npz` on `examples/work/`, and prints figures for the examples held out.

Run `python -m training.work`. It takes about a minute.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

from memory.work import fitted, remarks, signatures
from memory.work.commands import working
from meta.actions.shell import parse_script
from training.corpus import EXAMPLES

FOLDER = EXAMPLES / "work"
HELD_OUT = 6
"""One example or message in this many is left out of a first fit, for the figures."""
STRENGTH = 40.0

Weights = NDArray[np.float64]


def main() -> None:
    paths = sorted(FOLDER.glob("commands-*.jsonl"))
    runs = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    weights = {
        "purpose": _purposes(runs),
        "error": _errors(runs),
        "refusal": _refusals(runs),
        "remark": _remarks(),
    }
    packed: dict[str, Any] = {name: values.astype(np.float16) for name, values in weights.items()}
    np.savez_compressed(fitted.WEIGHTS, **packed)


def _purposes(runs: Sequence[dict[str, Any]]) -> Weights:
    listed = (
        line.split("\t", 1) for line in (FOLDER / "purposes.txt").read_text(encoding="utf-8").splitlines()
    )
    lines = [*listed, *((run["kind"], run["command"]) for run in runs)]
    known = [(found[0], kind) for kind, line in lines if (found := working(parse_script(line).commands))]
    rows = _matrix(fitted.command_features(command) for command, _ in known)
    return _classifier(rows, [kind for _, kind in known], fitted.PURPOSES, range(len(known)))


def _refusals(runs: Sequence[dict[str, Any]]) -> Weights:
    refused = (FOLDER / "refusals.txt").read_text(encoding="utf-8").splitlines()
    texts = [*refused, *(run["output"] for run in runs if run["error"])]
    labels = ["refused" if n < len(refused) else "ran" for n in range(len(texts))]
    rows = _matrix(map(fitted.text_features, texts))
    return _classifier(rows, labels, ("ran", "refused"), range(len(texts)), balanced=True)


def _remarks() -> Weights:
    known = list(_labelled_sentences())
    # The examples' decisions run longer than the rest, and length must not tell.
    plain = [each for each in known if each[2] in ("other", "done")]
    known += [
        (group, first._replace(text=f"{first.text.rstrip('.:')}, {second.text}"), label)
        for (group, first, label), (_, second, other) in zip(plain[::2], plain[1::2], strict=False)
        if label == other
    ]
    groups, sentences, labels = zip(*known, strict=True)
    return _classifier(
        _matrix(fitted.remark_features(*each) for each in sentences), labels, fitted.LABELS, groups
    )


def _labelled_sentences() -> Iterator[tuple[int, remarks.Sentence, str]]:
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("remarks-*.txt")))
    for number, message in enumerate(each for text in texts for each in text.split("\n\n")):
        lines = [line.partition("\t")[::2] for line in message.splitlines()]
        label_of = {each.text: label for label, text in lines for each in remarks.sentences_in(text)}
        for sentence in remarks.sentences_in("\n".join(text for _, text in lines)):
            if sentence.text in label_of:
                yield number, sentence, label_of[sentence.text]


def _classifier(
    rows: Any, labels: Sequence[str], names: Sequence[str], groups: Iterable[int], *, balanced: bool = False
) -> Weights:
    wanted, held = np.array(list(map(names.index, labels))), np.array(list(groups)) % HELD_OUT == 0
    model = LogisticRegression(
        C=STRENGTH, fit_intercept=False, max_iter=1000, class_weight="balanced" if balanced else None
    )
    guessed = model.fit(rows[~held], wanted[~held]).predict(rows[held])
    print(classification_report(wanted[held], guessed, target_names=names))
    return np.asarray(model.fit(rows, wanted).coef_.T)


def _errors(runs: Sequence[dict[str, Any]]) -> Weights:
    outputs = [(signatures.lines_of(run["output"]), (run["error"] or "").strip()) for run in runs]
    known = [
        (lines, lines.index(error) if error else -1) for lines, error in outputs if error in ("", *lines)
    ]
    known = [each for each in known if each[0]]
    trial, held = _chooser([each for n, each in enumerate(known) if n % HELD_OUT]), known[::HELD_OUT]
    odds = [(_matrix(fitted.output_features(lines)) @ trial, line) for lines, line in held]
    among = [each.argmax() == line for each, line in odds if line >= 0 and len(each) > 1]
    print(f"The right line of a failure's several: {np.mean(among):.2f}")
    for bar in (0, 1, 2, 3):
        found, false = (
            np.mean([e.max() > bar for e, line in odds if (line >= 0) == is_bad]) for is_bad in (1, 0)
        )
        print(f"Odds above {bar}: {found:.2f} of failures, and {false:.2f} of successes")
    return _chooser(known)[:, None]


def _chooser(outputs: Sequence[tuple[list[str], int]]) -> Weights:
    """A softmax over each output's lines and "no error", whose score is 0."""
    rows = _matrix(each for lines, _ in outputs for each in fitted.output_features(lines))
    owners = np.array([n for n, (lines, _) in enumerate(outputs) for _ in lines])
    wanted = np.array([n == line for lines, line in outputs for n in range(len(lines))], dtype=float)

    def loss(weights: Weights) -> tuple[float, Weights]:
        odds = rows @ weights
        totals = 1 + np.bincount(owners, np.exp(odds))
        error = np.log(totals).sum() - odds @ wanted + weights @ weights / (2 * STRENGTH)
        return error, rows.T @ (np.exp(odds) / totals[owners] - wanted) + weights / STRENGTH

    return np.asarray(optimize.minimize(loss, np.zeros(fitted.BUCKETS), jac=True, method="L-BFGS-B").x)


def _matrix(examples: Iterable[Iterable[str]]) -> Any:
    rows = list(map(fitted.hashed, examples))
    cells = [(value, n, bucket) for n, (buckets, value) in enumerate(rows) for bucket in buckets]
    values, *places = zip(*cells, strict=True)
    return sparse.csr_matrix((values, places), shape=(len(rows), fitted.BUCKETS))


if __name__ == "__main__":
    main()
