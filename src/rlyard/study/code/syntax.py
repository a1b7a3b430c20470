"""What a Python file does and imports, without its comments, docstrings, layout or path."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rlyard.contract import InputError

_WRITES = re.compile(r"(basicConfig|\w*FileHandler)$|save|to_|write|dump|imwrite|imsave")
FILE_NAME = re.compile(r"[\w ./~-]{1,200}[./]\w[\w-]{0,40}")


class Import(NamedTuple):
    bound: str  # the name that it gets in the importing file
    level: int  # the dots of a relative import
    module: str
    member: str  # empty in `import module`
    is_eager: bool  # it runs when the file is imported


class Syntax(NamedTuple):
    body: str  # a hash; empty for a file that does nothing
    imports: list[Import]
    reads_beside_itself: bool
    file_names: list[str]  # its strings that look like one


@lru_cache(1024)
def read_syntax(path: Path, source: bytes) -> Syntax:
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError) as error:
        place = f", line {error.lineno}" if getattr(error, "lineno", None) else ""  # type: ignore[union-attr]
        raise InputError(f"{path}{place}: {getattr(error, 'msg', error)}") from None
    nodes = list(ast.walk(tree))
    words = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    keeps_docstrings = "__doc__" in words
    statements = [node for node in tree.body if keeps_docstrings or not _is_idle(node)]

    # A formatter sorts the opening imports by their paths, so their order cannot count.
    opening: list[Import] = []
    while statements and isinstance(statements[0], ast.Import | ast.ImportFrom):
        opening += _imports(statements.pop(0), True)
    imports = sorted(opening, key=lambda found: found.bound)
    imports += [found for node in statements for found in _imports(node, True)]
    imports += _members_of_rlyard(nodes, imports)

    text = _text(statements, keeps_docstrings)
    body = hashlib.sha256(text.encode()).hexdigest() if statements else ""
    return Syntax(body, imports, "__file__" in words, _file_names(nodes))


def _file_names(nodes: list[ast.AST]) -> list[str]:
    """Finds the strings that may name a file to be read: none under `__main__` or in a write."""
    unread = {id(inner) for node in nodes for inner in _unread_parts(node)}
    constants = (n.value for n in nodes if isinstance(n, ast.Constant) and id(n) not in unread)
    return sorted(
        {text for text in constants if isinstance(text, str) and FILE_NAME.fullmatch(text)}
    )


def _unread_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return list(ast.walk(node))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), arguments, keywords):
            # What Python's `open` reads is heard as it happens.
            if _WRITES.match(name) or (isinstance(node.func, ast.Name) and name == "open"):
                return [*arguments, *(keyword.value for keyword in keywords)]
    return []


def _is_idle(node: Any) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def _text(node: Any, keeps_docstrings: bool) -> str:
    """Not ast.dump, whose output differs between versions of Python."""
    if isinstance(node, list):
        kept = (item for item in node if keeps_docstrings or not _is_idle(item))
        return f"[{','.join(_text(item, keeps_docstrings) for item in kept)}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.Import | ast.ImportFrom):
        return f"import({len(node.names)})"  # the fingerprint adds what is imported
    fields = (
        f"{name}={_text(value, keeps_docstrings)}"
        for name, value in ast.iter_fields(node)
        if value is not None and value != []
    )
    return f"{type(node).__name__}({','.join(fields)})"


def _imports(node: ast.AST, is_eager: bool) -> Iterator[Import]:
    match node:
        case ast.Import(names):
            yield from (Import(a.asname or a.name, 0, a.name, "", is_eager) for a in names)
        case ast.ImportFrom(module, names, level):
            for alias in names:
                yield Import(alias.asname or alias.name, level, module or "", alias.name, is_eager)
        case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
            for child in node.orelse:
                yield from _imports(child, is_eager)
        case ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(name))],
        ):
            yield Import("", 0, name, "", False)
        case _:
            is_eager = is_eager and not isinstance(node, ast.FunctionDef | ast.Lambda)
            for inner in ast.iter_child_nodes(node):
                yield from _imports(inner, is_eager)


def _members_of_rlyard(nodes: list[ast.AST], imports: list[Import]) -> list[Import]:
    """`rlyard.minimize` imports its module only when it is used."""
    names = {"rlyard", *(i.bound for i in imports if (i.module, i.member) == ("rlyard", ""))}
    used = {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in names
    }
    return [Import("", 0, "rlyard", member, False) for member in sorted(used)]
