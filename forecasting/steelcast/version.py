"""Which code made a number."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "lightgbm")
_ENGINE = "steelcast.engine.backtesting"
# These decide no number once a history is given.
_APART = ("steelcast.reading", "steelcast.evaluation", "steelcast.version")
_MESSAGES = ("Notice", "SteelcastError")


@cache
def code_version() -> str:
    """The release, and a hash of the numerical code and the libraries' versions."""
    libraries = [version(name) for name in _NUMERICAL_LIBRARIES]
    digest = hashlib.sha256(repr((libraries, numerical_digests(Path(__file__).parent))).encode())
    return f"{version('steelcast')}+{digest.hexdigest()[:12]}"


def numerical_digests(package: Path) -> list[str]:
    """A digest of each module that the engine imports, and of each data file in their rooms.

    Paths, comments, docstrings and the wording of messages are no part of them.
    """
    contents: dict[Path, bytes] = {}
    waiting = [_ENGINE]
    while waiting:
        module = waiting.pop()
        path = package.parent.joinpath(*module.split(".")).with_suffix(".py")
        if path.is_file() and path not in contents and not module.startswith(_APART):
            arithmetic = _Arithmetic()
            contents[path] = ast.unparse(arithmetic.visit(ast.parse(path.read_bytes()))).encode()
            waiting += arithmetic.imported
    for room in {path.parent for path in contents} - {package}:
        contents |= {path: path.read_bytes() for path in room.rglob("[!.]*") if _is_data(path)}
    return sorted(hashlib.sha256(content).hexdigest() for content in contents.values())


def _is_data(path: Path) -> bool:
    return path.is_file() and not path.suffix.startswith(".py") and "__pycache__" not in path.parts


class _Arithmetic(ast.NodeTransformer):
    """Strips a module to what computes, and lists what it imports from this project."""

    def __init__(self) -> None:
        self.imported: list[str] = []

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        if not (module := node.module or "").startswith("steelcast"):
            return node
        if module.partition(".")[0] == "steelcast":
            self.imported += [module, *(f"{module}.{one.name}" for one in node.names)]
        return None

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_message = isinstance(node.func, ast.Name) and node.func.id in _MESSAGES
        return node.func if is_message else self.generic_visit(node)
