"""Fits one network, on one core: `python -m training tagger` or `python -m training judge`."""

from __future__ import annotations

import argparse
import random
from pathlib import Path

import torch

from graph.language.fitted.layout import adapter_path
from graph.language.fitted.network import NETWORKS
from training import judge, tagger
from training.loop import fit

EPOCHS, RATE = 4, 1e-3
CLOSING_EPOCHS, CLOSING_RATE = 2, 4e-4
REHEARSED = 0.2
"""The share of an ordinary epoch that goes with the rare examples, so that the rest is not unlearned."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=NETWORKS)
    parser.add_argument("--memora", type=Path, help="the folder of lasting.jsonl.gz and changes.jsonl.gz")
    parser.add_argument("--main-pass", type=Path, help="keeps the main pass; if it exists, that is skipped")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _seed()
    network, examples = NETWORKS[args.task](), {"tagger": tagger, "judge": judge}[args.task]
    if args.main_pass and args.main_pass.exists():
        network.load(args.main_pass)
    else:
        fit(network, [examples.epoch(args.memora) for _ in range(EPOCHS)], examples.loss, RATE)
        if args.main_pass:
            network.save(args.main_pass)
    _seed()
    closing = [
        [*examples.rare(), *(each for each in examples.epoch(args.memora) if random.random() < REHEARSED)]
        for _ in range(CLOSING_EPOCHS)
    ]
    fit(network, closing, examples.loss, CLOSING_RATE)
    network.save(adapter_path(args.task))


def _seed() -> None:
    random.seed(0)
    torch.manual_seed(0)


if __name__ == "__main__":
    main()
