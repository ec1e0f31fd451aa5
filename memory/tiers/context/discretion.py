"""How much of the profile goes to the model with a message."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graph.records import MemoryType
from memory.tiers.context.calibration import found_in, has_probes
from memory.tiers.context.items import ContextItem
from memory.tiers.context.profile import is_core
from memory.tiers.context.recalling import Recalled
from meta.policies.rules import is_advice, is_safety_fact

if TYPE_CHECKING:
    from memory.tiers.long_term import LongTermMemory


def discreet(
    long_term: LongTermMemory, profile: Sequence[ContextItem], recalled: Recalled
) -> tuple[list[ContextItem], list[ContextItem]]:
    """The part that this message gets, and the part that it gets if there is room.

    Health is in neither, unless it is core, says how to answer, or is a limit that the message may touch.
    """
    namespaces, ids = [long_term.namespace, *long_term.shared], [item.memory.id for item in profile]
    health = found_in("health", namespaces, ids)
    safety = {item.memory.id for item in profile if is_safety_fact(item.memory)}
    diets = found_in("diet", namespaces, ids) if has_probes(long_term.namespace.models) else safety
    manner = found_in("manner", namespaces, health)
    touched = found_in("access", namespaces, ids) if recalled.is_outing else set()
    if recalled.is_bodily:
        touched |= safety | diets if recalled.is_personal else diets
    vital, preferences, background = [], [], []
    for item in profile:
        memory = item.memory
        if is_core(memory) or memory.id in touched:
            vital.append(item)
        elif is_advice(memory) or (memory.memory_type is MemoryType.PREFERENCE and memory.id in manner):
            preferences.append(item)
        elif memory.id in health or memory.id in safety:
            continue
        elif memory.memory_type is MemoryType.PREFERENCE:
            preferences.append(item)
        elif recalled.is_personal:
            background.append(item)
    vital.sort(key=lambda item: (not is_core(item.memory), item.memory.id not in diets))
    return vital + preferences, background
