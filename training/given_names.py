"""Fit the line between given names and places, by ridge regression: `python -m training.given_names`."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from graph.language import given_names
from graph.language.models import Models

EXAMPLES = Path(__file__).parent / "examples" / "names.txt"
RIDGE = 0.5


def main() -> None:
    people, places = (line.split() for line in EXAMPLES.read_text().splitlines()[1:])
    rows = given_names.features(Models(), [*people, *places])
    labels = np.array([1] * len(people) + [-1] * len(places))
    solver = np.linalg.solve(rows.T @ rows + RIDGE * np.eye(rows.shape[1]), rows.T)
    leverage = np.diag(rows @ solver)
    left_out = (rows @ solver @ labels - leverage * labels) / (1 - leverage) >= given_names.SURE
    print(f"Left out one by one, taken for people: {left_out[labels > 0].mean():.2f} of people, ", end="")
    print(f"{left_out[labels < 0].mean():.2f} of places")
    np.save(given_names.WEIGHTS, (solver @ labels).astype(np.float32))


if __name__ == "__main__":
    main()
