"""The wheel's build hook, by which an installation claims no name but `memory`.

`pyproject.toml` moves `graph/`, `meta/` and `reasoning/` inside `memory/`. This makes their imports follow.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

LAZY_EXPORTS = Path("memory/__init__.py")
"""The one file that may name a moved module in a string. Anywhere else, the string might be data."""
IMPORTERS = {"import_module", "__import__", "find_spec", "files", "run_module"}


class MoveImports(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":
            return
        moves = {_dotted(old): _dotted(new) for old, new in self.build_config.sources.items()}
        selected = self.build_config.builder.recurse_selected_project_files()
        files = [file for file in selected if file.path.endswith(".py")]
        modules = {_dotted(file.relative_path) for file in files}
        for number, file in enumerate(files):
            copy = Path(self._scratch.name, str(number))
            copy.write_bytes(
                rewritten(Path(file.path).read_bytes(), Path(file.relative_path), moves, modules)
            )
            build_data["force_include"][str(copy)] = file.distribution_path

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def rewritten(source: bytes, path: Path, moves: Mapping[str, str], modules: Collection[str]) -> bytes:
    """Each line stays where it was, so a traceback's numbers hold in the repository."""
    lines = source.splitlines(keepends=True)
    places = [
        (node.lineno, node.col_offset, name.partition(".")[0], opening)
        for node, name, opening in _mentions(ast.parse(source, path), path, modules)
    ]
    for number, column, package, opening in sorted(places, reverse=True):
        if package not in moves:
            continue
        line = lines[number - 1]
        if opening is None or not line.startswith(f"{opening}{package}".encode(), column):
            raise ValueError(
                f"{path}:{number} names {package!r} in a way that the wheel can't follow. "
                f"Write `from {package}... import ...`, or use `__package__` or a module's `__name__`."
            )
        start = column + len(opening)
        lines[number - 1] = line[:start] + moves[package].encode() + line[start + len(package) :]
    return b"".join(lines)


def _mentions(
    tree: ast.Module, path: Path, modules: Collection[str]
) -> Iterator[tuple[ast.stmt | ast.expr, str, str | None]]:
    """Each node that names a module, the name, and the text before it: None if it can't be changed."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(name), level=0):
                yield node, name, "from "
            case ast.Import(names=aliases):
                yield from ((node, alias.name, None) for alias in aliases)
            case ast.Call(
                func=ast.Name(id=function) | ast.Attribute(attr=function),
                args=[
                    ast.Constant(value=str(name)) | ast.JoinedStr(values=[ast.Constant(value=str(name)), *_]),
                    *_,
                ],
            ) if function in IMPORTERS:
                yield node, name, None
            case ast.Constant(value=str(text)) if node not in docstrings:
                for name in re.findall(r"(?:^|\b(?:from|import) )(\w+\.\w+)", text):
                    if name in modules:
                        yield node, name, '"' if path == LAZY_EXPORTS else None


def _dotted(path: str) -> str:
    return ".".join(Path(path).with_suffix("").parts).removesuffix(".__init__")
