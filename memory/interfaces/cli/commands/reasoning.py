"""`memory ask | synthesize`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from reasoning.answer import Answer


def add_commands(commands: Commands) -> None:
    parser = commands.add("ask", ask, "answer a question that may take several memories")
    parser.add_argument("question")
    parser.add_argument("-k", type=int, default=5, help="the most memories to give as evidence (default: 5)")
    parser.add_argument("--as-of", metavar="TIME", help="what was true then")

    parser = commands.add("synthesize", synthesize, "sum up a topic or a period, and what changed")
    parser.add_argument("topic", nargs="?", default="*", help="(default: everything)")
    parser.add_argument("--since", metavar="TIME", help="only what was said at this time or later")
    parser.add_argument("--until", metavar="TIME", help="only what was said at this time or earlier")


def ask(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        answer = mem.reason(arguments.question, arguments.k, as_of=arguments.as_of)
    if arguments.json:
        return print_json(answer)
    say(answer.text)
    if answer.evidence:
        say()
        print_table(("", "id", "reached by", "text"), _evidence_rows(answer))
    return say(f"Method: {answer.method}", error=True)


def synthesize(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        answer = mem.synthesize(arguments.topic, since=arguments.since, until=arguments.until)
    if arguments.json:
        return print_json(answer)
    say(answer.text)
    return say(f"Method: {answer.method}", error=True)


def _evidence_rows(answer: Answer) -> Iterable[tuple[str, str, str, str]]:
    cited = {hit.id: f"[{number}]" for number, hit in enumerate(answer.evidence, 1)}
    hops = {hop.target: hop for hop in answer.hops}
    for hit in answer.evidence:
        hop, way = hops.get(hit.id), "search"
        if hop and hop.entity:
            way = f"{hop.entity}, in {cited.get(hop.source or '', 'the question')}"
        yield cited[hit.id], hit.id, way, hit.text
