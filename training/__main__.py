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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=NETWORKS)
    parser.add_argument("--memora", type=Path, help="the folder of lasting.jsonl.gz and changes.jsonl.gz")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--out", type=Path, help="in place of the adapter that ships")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network, target = NETWORKS[args.task](), args.out or adapter_path(args.task)
    if args.task == "tagger":
        fit(network, [tagger.epoch(args.memora) for _ in range(args.epochs)], tagger.loss, target)
    else:
        fit(network, [judge.epoch(args.memora) for _ in range(args.epochs)], judge.loss, target)


if __name__ == "__main__":
    main()
