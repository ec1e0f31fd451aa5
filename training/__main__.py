"""Fits one network, on one core: `python -m training TASK`."""

from __future__ import annotations

import argparse
import random
from pathlib import Path

import torch

from graph.language.fitted.sources import adapter_path
from training import answerer, judge, rule_judge, rule_tagger, tagger
from training.loop import fit
from training.network import NETWORKS

RECIPES = {
    "tagger": (tagger, 4, 1e-3),
    "judge": (judge, 4, 1e-3),
    "rule_tagger": (rule_tagger, 6, 1.5e-3),
    "rule_judge": (rule_judge, 2, 5e-4),
    "answerer": (answerer, 1, 7e-4),
}
"""Each task's examples, epochs and rate."""
CLOSING_EPOCHS, CLOSING_SHARE_OF_RATE = 2, 0.4
REHEARSED = 0.2
"""The share of an ordinary epoch that goes with the rare examples, so that the rest is not unlearned."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=NETWORKS)
    parser.add_argument("--public", type=Path, help="the folder of public examples that README.md describes")
    parser.add_argument("--main-pass", type=Path, help="keeps the main pass; if it exists, that is skipped")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _seed()
    network, (examples, epochs, rate) = NETWORKS[args.task](), RECIPES[args.task]
    if args.main_pass and args.main_pass.exists():
        network.load(args.main_pass)
    else:
        fit(network, [examples.epoch(args.public) for _ in range(epochs)], examples.loss, rate)
        if args.main_pass:
            network.save(args.main_pass)
    _seed()
    closing = [
        [*examples.rare(), *(each for each in examples.epoch(args.public) if random.random() < REHEARSED)]
        for _ in range(min(CLOSING_EPOCHS, epochs) if examples.rare() else 0)
    ]
    fit(network, closing, examples.loss, rate * CLOSING_SHARE_OF_RATE)
    if args.task == "rule_judge":
        _seed()
        fit(network, [rule_judge.of_conventions() for _ in range(CLOSING_EPOCHS)], examples.loss, rate * 0.8)
    network.save(adapter_path(args.task))


def _seed() -> None:
    random.seed(0)
    torch.manual_seed(0)


if __name__ == "__main__":
    main()
