"""The reader's quality may not fall below these floors.

A model wrote and labelled the cases beside this file. Keep them out of the training examples. To see what is
missed: python -m benchmarks.quality tests/quality chats notes conflicts --misses
"""

from pathlib import Path

import pytest

from benchmarks.quality.__main__ import SUITES
from benchmarks.quality.trial import Trial, figures

LEAST_CAPTURED = 0.85
MOST_STALE = 0.2
MOST_JUNK = 0.1
LEAST_LINKED = 0.6
LEAST_MERGED = 0.9
MOST_OPEN_CONFLICTS = 0.1
LEAST_REPLACED = 0.8
MOST_WRONGLY_RETIRED = 0.05


@pytest.mark.parametrize(
    ("suite", "least", "most"),
    [
        ("chats", {"captured": LEAST_CAPTURED}, {"stale": MOST_STALE, "junk": MOST_JUNK}),
        ("notes", {"linked": LEAST_LINKED, "merged": LEAST_MERGED}, {"open_conflicts": MOST_OPEN_CONFLICTS}),
        ("conflicts", {"replaced": LEAST_REPLACED}, {"wrongly_retired": MOST_WRONGLY_RETIRED}),
    ],
    ids=["chats", "notes", "conflicts"],
)
def test_each_figure_stays_within_its_limit(suite, least, most):
    outcomes = list(SUITES[suite](Trial(Path(__file__).parent)))
    means = {name: mean for name, (mean, _) in figures(outcomes).items()}
    broken = [name for name, limit in least.items() if means[name] < limit]
    broken += [name for name, limit in most.items() if means[name] > limit]
    misses = "\n".join(each.case for each in outcomes if not each.is_right)
    assert not broken, f"{means}\n{misses}"
