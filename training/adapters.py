"""A published network with a few fitted weights on top."""

from __future__ import annotations

import math
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from graph.language.fitted.layout import SCALE

RANK = 16


class Adapted(nn.Module):
    """A frozen linear layer plus a fitted product of low rank (LoRA; Hu and others, 2021)."""

    def __init__(self, base: nn.Linear, rank: int = RANK) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / math.sqrt(3 * base.in_features))
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, rows: Tensor) -> Tensor:
        return self.base(rows) + (rows @ self.down.T * SCALE) @ self.up.T


def adapt(layers: nn.Module, rank: int = RANK) -> None:
    for parent in list(layers.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, Adapted(child, rank))


class Fitted(nn.Module):
    """It takes embedded tokens, so that the large table of embeddings stays outside."""

    embeddings: Tensor

    def fitted(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def save(self, adapter: Path) -> None:
        save_file({name: value.data.half() for name, value in self.fitted().items()}, adapter)

    def load(self, adapter: Path) -> None:
        saved = load_file(adapter)
        for name, value in self.fitted().items():
            value.data = saved[name].float()
