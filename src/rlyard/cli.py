"""The `rlyard` command. Each command imports what it needs, so that --help is quick."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from rlyard.contract import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def rlyard() -> None:
    """A reproducible workbench for reinforcement learning on optimisation problems."""


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="smoke, default, long or paper.")
    ] = "default",
    family: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take only this family. May be repeated."),
    ] = None,
) -> None:
    """Make a study that Snakemake and DVC can run."""
    from rlyard.study.init import init_study

    init_study(folder, preset, family or ())
    print(f"Made a {preset} study. Run it with: cd {shlex.quote(str(folder))} && snakemake")


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"rlyard: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"rlyard: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
