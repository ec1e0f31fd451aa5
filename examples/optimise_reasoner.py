"""Optimise the reasoner with a DSPy optimiser, save it, and have the manager use it.

Set MEMORY_LM to use a real model. With none set, a scripted stand-in plays the model's part:
the optimiser really runs, but the answers say nothing about any real model.
"""

import os
import re
import tempfile
from pathlib import Path

import dspy
from dspy.lm15 import Message, Response, Usage

from memory import MemoryManager, RLMMemoryReasoner

TEAMS = [
    ("Ana", "Boris Keller", "Tallinn"),
    ("Carla", "Dev Patel", "Nairobi"),
    ("Emil", "Farah Aziz", "Lima"),
    ("Greta", "Hugo Marin", "Osaka"),
]


class ScriptedEngine:
    """Knows one kind of question, and reads its answer off the prompt."""

    def complete(self, request):
        outputs = self.outputs("".join(part.text for part in request.messages[-1].parts))
        reply = "".join(f"[[ ## {name} ## ]]\n{value}\n" for name, value in outputs.items())
        return Response(
            id=None,
            model=request.model,
            message=Message.assistant(reply),
            finish_reason="stop",
            usage=Usage(),
        )

    def outputs(self, prompt):
        question = re.search(r"## question ## \]\]\n(.+)", prompt)[1]
        name = re.search(r"does (.+?)'s", question)[1]
        boss = re.search(rf"\[(\d+)\] \S+ {name}'s manager is ([\w ]+)", prompt)
        home = boss and re.search(rf"\[(\d+)\] \S+ {boss[2]} lives in (\w+)", prompt)
        if home:
            return {"answer": home[2], "citations": f"[{boss[1]}, {home[1]}]"}
        return {"answer": "unknown", "citations": "[]"}


def is_right(example, prediction, trace=None):
    return example.city in prediction.answer


lm = os.environ.get("MEMORY_LM")
if not lm:
    print("MEMORY_LM is not set, so a scripted stand-in plays the language model.")
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # or DSPy downloads a list of prices
    lm = dspy.LM("scripted", engine=ScriptedEngine(), cache=False)

examples = [
    dspy.Example(question=f"Where does {person}'s manager live?", city=city).with_inputs("question")
    for person, _, city in TEAMS
]
training, held_out = examples[:2], examples[2:]

with tempfile.TemporaryDirectory() as folder:
    store, saved = Path(folder, "store"), Path(folder, "reasoner.json")
    with MemoryManager(store, lm=lm) as mem:
        for person, manager, city in TEAMS:
            mem.remember(f"{person}'s manager is {manager}.")
            mem.remember(f"{manager} lives in {city}.")

        optimiser = dspy.BootstrapFewShot(metric=is_right, max_labeled_demos=0)
        optimised = optimiser.compile(RLMMemoryReasoner(mem), trainset=training)
        optimised.save(saved)
        print(
            "Worked examples learned:", {name: len(each.demos) for name, each in optimised.named_predictors()}
        )

    with MemoryManager(store, lm=lm, lm_program=saved) as mem:
        for example in held_out:
            answer = mem.reason(example.question)
            print(f"{example.question} {answer.text} ({answer.method})")
