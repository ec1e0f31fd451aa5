"""Fit the map that says which wordings of a relation mean the same, and which way each runs.

python -m training.wordings          # score on held-out wordings and meanings, then fit on all and save
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from graph.analysis import Vectors
from graph.language import wordings
from graph.language.models import Models
from graph.search.words import IRREGULAR

EXAMPLES = Path(__file__).parent / "examples" / "relations.txt"
HIDDEN, WIDTH, STEPS, NOISE = 256, 128, 400, 0.5


class Example(NamedTuple):
    wording: str
    line: int
    direction: int
    """1 or -1, or 0 where the line doesn't say."""


def examples() -> list[Example]:
    found: list[Example] = []
    for number, line in enumerate(EXAMPLES.read_text().splitlines()):
        if line.startswith("="):
            found += [Example(each, -len(found) - n, 0) for n, each in enumerate(line[2:].split(", "))]
        elif not line.startswith("#"):
            found += [Example(w.lstrip("<"), number, -1 if w[0] == "<" else 1) for w in line.split(", ")]
    return found


def inflected(wording: str) -> list[str]:
    """Crudely, since a few forms that no one would write do no harm."""
    first, space, rest = wordings.form_of(wording).phrase.partition(" ")
    stem = first[:-1] + "ie" if first.endswith("y") and first[-2:-1] not in "aeou" else first
    past = [form for form, plain in IRREGULAR.items() if plain == first] or [stem.removesuffix("e") + "ed"]
    is_plain = len(first) > 2 and not first.endswith(("ed", "er", "or", "ent", "ble"))
    forms = [first, *[stem + ("es" if stem.endswith(("s", "h")) else "s"), *past] * is_plain]
    return [form + space + rest for form in dict.fromkeys(forms)]


def fit(rows: Sequence[Example], vectors: dict[str, Vectors]) -> dict[str, Vectors]:
    torch.manual_seed(0)
    names = sorted({row.wording for row in rows})
    place = {name: n for n, name in enumerate(names)}
    same, votes = torch.eye(len(names)), torch.zeros(len(names))
    for row in rows:
        votes[place[row.wording]] += row.direction
        same[place[row.wording], [place[other.wording] for other in rows if other.line == row.line]] = 1
    table = np.stack([vectors[form] for name in names for form in inflected(name)])
    centre, scale = table.mean(0), np.float32(1 / table.std(0).mean())
    inputs = torch.tensor((table - centre) * scale)
    counts = torch.tensor([len(inflected(name)) for name in names])
    hidden = torch.nn.Linear(table.shape[1], HIDDEN)
    output = torch.nn.Linear(table.shape[1] + HIDDEN, WIDTH + 1, bias=False)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], 3e-3, weight_decay=0.1)

    def run() -> torch.Tensor:
        batch = inputs[counts.cumsum(0) - counts + (torch.rand(len(names)) * counts).long()]
        batch = batch + NOISE * torch.randn_like(batch)
        return output(torch.cat([batch, hidden(batch).relu()], 1))

    for _ in range(STEPS):
        first, second = run(), run()
        cosines = functional.normalize(first[:, 1:]) @ functional.normalize(second[:, 1:]).T
        pairs = functional.binary_cross_entropy_with_logits(
            12 * (cosines - 0.55), same, pos_weight=torch.tensor(3.0), reduction="sum"
        )
        turns = functional.binary_cross_entropy_with_logits(first[:, 0], (votes >= 0).float())
        optimiser.zero_grad()
        (pairs / same.sum() + turns).backward()
        optimiser.step()
    layers = {"hidden": hidden.weight.T, "bias": hidden.bias, "output": output.weight.T}
    return {"centre": centre, "scale": np.array(scale)} | {k: v.detach().numpy() for k, v in layers.items()}


def score(held: set[str], rows: Sequence[Example], vectors: dict[str, Vectors]) -> str:
    """Over the pairs that have a held-out wording. A pair that is found the wrong way round is false."""
    weights = fit([row for row in rows if row.wording not in held], vectors)
    names = sorted({row.wording for row in rows})
    table = np.stack([vectors[inflected(name)[0]] for name in names])
    meaning = dict(zip(names, wordings.mapped(table, weights), strict=True))
    true = {
        (*sorted((one.wording, other.wording)), one.direction != other.direction)
        for one, other in combinations(rows, 2)
        if one.line == other.line and held & {one.wording, other.wording}
    }
    found = {
        (one, other, meaning[one].is_turned_from(meaning[other]))
        for one, other in combinations(names, 2)
        if (one in held or other in held) and meaning[one].likeness(meaning[other])
    }
    return f"recall {len(found & true) / len(true):.2f}, precision {len(found & true) / len(found):.2f}"


def main() -> None:
    rows = examples()
    forms = sorted({form for row in rows for form in inflected(row.wording)})
    vectors = dict(zip(forms, wordings.embedded(Models(), forms), strict=True))
    names = sorted({row.wording for row in rows})
    print("New wordings:", score(set(random.Random(0).sample(names, len(names) // 7)), rows, vectors))
    print("New meanings:", score({row.wording for row in rows if row.line % 7 == 0}, rows, vectors))
    weights = {name: values.astype(np.float16) for name, values in fit(rows, vectors).items()}
    np.savez_compressed(wordings.WEIGHTS, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
