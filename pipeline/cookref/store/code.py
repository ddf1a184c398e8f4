"""Hashes of code that leave out comments, docstrings and layout, which change no result."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cookref.errors import CookrefError
from cookref.runtime.progress import progress
from cookref.store.hashing import bytes_digest, digest, file_digest

if TYPE_CHECKING:
    from grimp import ImportGraph

_LIBRARY = "cookref"
_ONLY_SHOWS_WORK = {progress.__module__}


@cache
def code_digest(module: str) -> str:
    """Of all that the results of a module's functions can depend on in the project's code."""
    return digest([(name, content_digest(path)) for name, path in code_files(module).items()])


def code_files(module: str) -> dict[str, Path]:
    """The module, all that it imports at the top or in a function, and the data beside those."""
    graph = _imports(module.partition(".")[0])
    modules = {module, *graph.find_upstream_modules(module)}
    # Python runs a module's packages too, but calls none of their functions.
    modules |= {name.rsplit(".", up)[0] for name in modules for up in range(name.count(".") + 1)}
    files = {}
    for name in modules - _ONLY_SHOWS_WORK:
        files[name] = path = _file_of(name)
        # The shipped model lies in the library's own folder. It is an input, and no code.
        if path.stem == "__init__" and name != _LIBRARY:
            own = _data_in(path.parent)
            files |= {f"{name}/{data.relative_to(path.parent).as_posix()}": data for data in own}
    return dict(sorted(files.items()))


@cache
def content_digest(path: Path) -> str:
    """Of a module's syntax tree, or of another file's bytes."""
    if path.suffix != ".py":
        return file_digest(path)
    try:
        tree = _WithoutDocstrings().visit(ast.parse(path.read_bytes(), path))
    except SyntaxError as error:
        raise CookrefError(f"{path}:{error.lineno}: {error.msg}. Correct the code.") from None
    return bytes_digest(ast.dump(tree).encode())


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _imports(package: str) -> "ImportGraph":
    from grimp import build_graph
    from grimp.exceptions import SourceSyntaxError

    try:
        return build_graph(*{package, _LIBRARY}, exclude_type_checking_imports=True, cache_dir=None)
    except SourceSyntaxError as error:
        raise CookrefError(f"{error}\nCorrect the code.") from None


def _file_of(module: str) -> Path:
    """Found without importing its packages."""
    package, *parts = module.split(".")
    spec = find_spec(package)
    assert spec and spec.origin
    path = Path(spec.origin).parent.joinpath(*parts)
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _data_in(folder: Path) -> Iterator[Path]:
    """All but notes and a package's modules. The import graph misses those of a plain folder."""
    skipped = (".md", ".py") if (folder / "__init__.py").exists() else (".md",)
    for path in folder.glob("[!._]*"):
        if path.is_dir() and not (path / "__init__.py").exists():
            yield from _data_in(path)
        elif path.is_file() and path.suffix not in skipped:
            yield path
