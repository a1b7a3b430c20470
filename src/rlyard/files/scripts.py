"""Runs a user's Python file that params.yaml names."""

import runpy
import sys
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from rlyard.contract import InputError, MethodError


@cache
def run_script(file: Path) -> dict[str, Any]:
    """Its definitions. It can import its neighbours, and after them the working directory's."""
    if not file.is_file():
        raise InputError(f"{file}: no such Python file")
    here, beside = str(Path.cwd()), str(file.resolve().parent)
    if here not in sys.path:
        sys.path.append(here)
    if beside not in sys.path:
        sys.path.insert(sys.path.index(here), beside)
    try:
        return runpy.run_path(str(file))
    except InputError:
        raise
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    except Exception as error:  # the user's code may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        line = [frame.lineno for frame in frames if frame.filename == str(file)][-1]
        raise MethodError(f"{file}, line {line}: {error!r}") from error
