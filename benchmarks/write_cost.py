"""Compare the cost of remembering a new fact with that of an episode, among many facts about one person.

    python -m benchmarks.write_cost [--facts 1000] [--writes 50]

A fact is read into claims and judged against its neighbours, and an episode isn't. The two kinds of write
take turns, on different sentences of the same forms. It exits with 1 if the median fact costs more than five
median episodes, in wall time or in CPU time.
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import product, zip_longest
from pathlib import Path
from statistics import median
from string import Formatter
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memory import MemoryManager, MemoryType
from memory.demo.tour import scratch_manager

HIGHEST_RATIO = 5
WARM_UP = 3
"""Writes of each kind that aren't counted, since they load models."""
START = datetime(2025, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)

SLOTS = {
    "person": "Imke Rafael Sunita Kofi Marit Yusuf Elodie Hamish Wen Oksana Thiago Leila",
    "city": "Porto Tallinn Osaka Nairobi Quito Bergen Hanoi Krakow Adelaide Tunis Halifax Graz",
    "dish": "ramen dal paella goulash falafel risotto laksa pierogi ceviche moussaka gumbo bibimbap",
    "herb": "basil dill ginger saffron mint fennel cumin sage lemongrass thyme",
    "thing": "kayak telescope typewriter tent loom banjo lantern hammock tripod kettle sledge chessboard",
    "colour": "red green yellow black white orange grey purple",
    "subject": "astronomy geology opera bridges beekeeping linguistics typography volcanoes chess whales",
    "sport": "squash badminton cricket volleyball golf hockey snooker tennis handball",
    "skill": "weld knit sail juggle ski sketch solder surf bake whittle",
    "relative": "aunt uncle cousin niece nephew neighbour godmother colleague",
    "tool": "Rust Blender Postgres Excel Figma Docker Python Emacs Inkscape Terraform",
    "year": "2009 2011 2012 2014 2016 2018 2019 2021",
}
FORMS = (
    "I visited {city} in {year}.",
    "I have a friend called {person} in {city}.",
    "I like {dish} with plenty of {herb}.",
    "I own a {colour} {thing}.",
    "I collect books on {subject} for my {relative}.",
    "I sometimes play {sport} with {person}.",
    "I learned to {skill} in {city}.",
    "My {relative} gave me a {thing}.",
    "I have used {tool} since {year}.",
    "{person} taught me to cook {dish}.",
    "I grow {herb} for my {relative}.",
    "I once gave a talk on {subject} in {city}.",
    "I am teaching {person} to {skill}.",
    "I enjoy talking about {subject} with {person}.",
    "I won a {sport} trophy in {year}.",
    "I help my {relative} with {tool}.",
    "I know a good place for {dish} in {city}.",
    "I bought a {thing} from {person}.",
    "I wrote a {tool} tutorial about {subject}.",
    "I keep a jar of {herb} in a {colour} cupboard.",
)


class Cost(NamedTuple):
    wall_ms: float
    cpu_ms: float


def sentences() -> list[str]:
    """Distinct statements that can all be true together. The forms take turns, so any stretch is varied."""
    rng, by_form = random.Random(0), []
    for form in FORMS:
        slots = [name for _, name, _, _ in Formatter().parse(form) if name]
        choices = product(*(SLOTS[name].split() for name in slots))
        filled = [form.format_map(dict(zip(slots, words, strict=True))) for words in choices]
        by_form.append(rng.sample(filled, len(filled)))
    return [text for row in zip_longest(*by_form) for text in row if text]


def write(mem: MemoryManager, text: str, kind: MemoryType | None, at: datetime) -> Cost | None:
    """None if the store took the text for a repeat, which is a different path."""
    wall, cpu = time.perf_counter(), time.process_time()
    receipt = mem.remember(text, memory_type=kind, at=at)
    cost = Cost((time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000)
    return cost if receipt.outcome == "stored" else None


def median_cost(costs: Sequence[Cost | None]) -> Cost:
    counted = [cost for cost in costs[WARM_UP:] if cost]
    if not counted:
        raise SystemExit("Every measured write was taken for a repeat.")
    return Cost(median(cost.wall_ms for cost in counted), median(cost.cpu_ms for cost in counted))


def measure(known: Sequence[str], facts: Sequence[str], episodes: Sequence[str]) -> tuple[Cost, Cost]:
    """The median cost of a fact and of an episode, in a store that holds what is known."""
    fact_costs, episode_costs = [], []
    with TemporaryDirectory() as folder, scratch_manager(Path(folder)) as mem:
        mem.remember_many({"text": text, "at": START + n * HOUR} for n, text in enumerate(known))
        print(f"told={len(known)} current={len(mem.list())}", flush=True)
        for n, (fact, episode) in enumerate(zip(facts, episodes, strict=True), start=len(known)):
            fact_costs.append(write(mem, fact, None, START + n * HOUR))
            episode_costs.append(write(mem, episode, MemoryType.EPISODE, START + n * HOUR))
    return median_cost(fact_costs), median_cost(episode_costs)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--facts", type=int, default=1000, help="how many facts the store starts with")
    parser.add_argument("--writes", type=int, default=50, help="how many writes of each kind are timed")
    arguments, texts = parser.parse_args(argv), sentences()
    known, each_kind = arguments.facts, arguments.writes + WARM_UP
    if min(known, arguments.writes) < 1 or known + 2 * each_kind > len(texts):
        most = len(texts) - 2 * WARM_UP
        parser.error(f"both must be at least 1, and --facts plus twice --writes at most {most}")
    new = random.Random(0).sample(texts[known : known + 2 * each_kind], 2 * each_kind)
    fact, episode = measure(texts[:known], new[:each_kind], new[each_kind:])
    ratios = []
    for clock, fact_ms, episode_ms in zip(("wall", "CPU"), fact, episode, strict=True):
        ratios.append(fact_ms / episode_ms)
        print(f"fact_ms={fact_ms:.1f} episode_ms={episode_ms:.1f} ratio={ratios[-1]:.2f} ({clock} time)")
    return int(max(ratios) > HIGHEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
