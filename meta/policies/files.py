"""A policy's tests of the files that an action touches, and of what it writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from meta.actions import Action
from meta.actions.edits import count_of, with_markers, without_comments
from meta.actions.paths import covers, find_paths, holds, normal
from meta.actions.words import stems
from meta.policies.commands import Options
from meta.policies.situation import Situation

_PROSE_FILES = (".md", ".mdx", ".rst", ".txt", ".adoc")


def changes(situation: Situation, pattern: str, options: Options | None = None) -> bool:
    """It changes a path under the pattern, or removes a folder that holds it."""
    guarded, action, spared = normal(pattern), situation.action, (options or {}).get("without", ())
    for path, changed in action.paths:
        if changed and covers(guarded, path) and not any(covers(normal(each), path) for each in spared):
            return situation.found("path", f"changes {path}")
    for folder in action.removed:
        if holds(folder, guarded):
            # Only a folder that the rule spells out is known to hold the guarded one.
            words = f"removes {folder}, and {guarded} with it"
            return situation.found("path", words, sure=folder not in (".", "*"))
    return False


def may_change(situation: Situation, pattern: str) -> bool:
    """It gives the path to a program or a tool of which nothing is known."""
    found = [path for path, changed in situation.action.paths if changed is None]
    return any(
        covers(normal(pattern), path) and situation.found("path", f"may change {path}") for path in found
    )


def opens(situation: Situation, pattern: str) -> bool:
    found = [path for path, _ in situation.action.paths if covers(normal(pattern), path)]
    return situation.found("path", f"touches {found[0]}") if found else changes(situation, pattern)


def commits(situation: Situation, pattern: str) -> bool:
    found = [path for path in situation.action.committed if covers(normal(pattern), path)]
    return bool(found) and situation.found("path", f"commits {found[0]}")


def changes_outside(situation: Situation, patterns: Sequence[str]) -> bool:
    written = (path for path, changed in situation.action.paths if changed)
    found = [path for path in written if not any(covers(normal(each), path) for each in patterns)]
    return bool(found) and situation.found("path", f"changes {found[0]}")


def adds(situation: Situation, literal: str, options: Options | None = None) -> bool:
    """It leaves a file with more of the literal. Comments and prose count only if the rule is about them."""
    action, options = situation.action, options or {}
    paths = written_in(action, options.get("in", ()))
    if not any(options.get("in") or not path.endswith(_PROSE_FILES) for path in paths):
        return False
    found, spared = f"adds `{literal}` to {paths[0]}", options.get("sparing", ())

    def grows(read: Callable[[str], str]) -> bool:
        texts = map(read, action.edit)
        new, old = (count_of(literal, text) - sum(count_of(each, text) for each in spared) for text in texts)
        return new > max(old, 0)

    if without_comments(literal) != literal:
        return grows(str) and situation.found("content", found)
    if not options.get("comments"):
        return grows(without_comments) and situation.found("content", found)
    # A marker opens its comment. Further on, the word may only be talked about.
    return grows(str) and situation.found("content", found, sure=grows(with_markers))


def in_message(situation: Situation, words: str) -> bool:
    """A commit's or a pull request's message has these words, in any letter case."""
    said = (command.message.casefold() for command in situation.action.commands)
    found = any(count_of(words.casefold(), message) for message in said)
    return found and situation.found("content", f'has "{words}" in its message')


def written_in(action: Action, scopes: Sequence[str]) -> list[str]:
    """The paths that it changes within any of the scopes: patterns, languages, or words of a path."""
    written = [path for path, changed in action.paths if changed]
    return [path for path in written if not scopes or any(_is_within(path, scope) for scope in scopes)]


def _is_within(path: str, scope: str) -> bool:
    if find_paths(scope) == [scope] or "/" in scope:
        return covers(normal(scope), path) or (scope.startswith(".") and path.endswith(scope))
    globs = (glob for word in scope.lower().split() for glob in _languages().get(word, ()))
    name = path.rpartition("/")[2]
    return bool(stems(scope) & stems(path) - stems("file")) or any(fnmatchcase(name, each) for each in globs)


@cache
def _languages() -> dict[str, tuple[str, ...]]:
    """The patterns of each programming language's files, by its names."""
    from pygments.lexers import get_all_lexers

    return {name: globs for _, names, globs, _ in get_all_lexers(plugins=False) for name in names}
