"""The training loop that the networks share."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from training.adapters import Adapted, Fitted

BATCH_TOKENS = 600
WARM_UP = 0.06
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
"""Where the processor has it, it halves the time."""


class Encoded(Protocol):
    @property
    def ids(self) -> list[int]: ...


Example = TypeVar("Example", bound=Encoded)


def fit(
    network: Fitted,
    epochs: Sequence[Sequence[Example]],
    loss_of: Callable[[tuple[Tensor, ...], Sequence[Example]], Tensor],
    rate: float,
) -> None:
    """Fit on each epoch's own examples. The rate warms up, and then falls to nothing."""
    steps = [batch for examples in epochs for batch in _batches(examples)]
    parameters = list(network.fitted().values())
    optimiser = torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    if HAS_BFLOAT16:  # or the frozen weights are cast again at every step
        for adapted in (each for each in network.modules() if isinstance(each, Adapted)):
            adapted.base.bfloat16()
    started, losses = time.monotonic(), []
    for step, batch in enumerate(steps, 1):
        done = step / len(steps)
        optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        ids = padded([example.ids for example in batch], 0)
        embedded = torch.nn.functional.dropout(network.embeddings[ids], 0.1)
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            outputs = network(embedded, padded([[1] * len(example.ids) for example in batch], 0))
        loss = loss_of(tuple(each.float() for each in outputs), batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            seconds = time.monotonic() - started
            print(
                f"step {step} of {len(steps)}: loss {sum(losses[-50:]) / 50:.3f}, {seconds:.0f} s", flush=True
            )


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Examples of like length go together, which saves most of the padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: len(each.ids) * random.uniform(0.92, 1.08)):
        if len(example.ids) * (len(batches[-1]) + 1) > BATCH_TOKENS or len(batches[-1]) == 32:
            batches.append([])
        batches[-1].append(example)
    random.shuffle(batches)
    return [batch for batch in batches if batch]
