"""The table of proven optima that git keeps, keyed by instance hash.

`make optima` runs this module on the folders that generate stages wrote, to add their proofs.
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

from rlyard.families.tsp.problem.cases import instance_hash, load_cases
from rlyard.files.output import write_file

TABLE = Path("workflow/tsp/optima.csv")


def known_optima() -> dict[str, float]:
    if not TABLE.exists():
        return {}
    with TABLE.open(newline="", encoding="utf-8-sig") as file:
        return {row["hash"]: float(row["length"]) for row in csv.DictReader(file)}


def keep_optima(folders: Iterable[Path]) -> None:
    optima = known_optima()
    for case in load_cases(folders):
        if case.status == "proven" and case.reference is not None:
            optima[instance_hash(case.instance)] = case.reference
    lines = [f"{key},{length!r}\n" for key, length in sorted(optima.items())]
    write_file(TABLE, "".join(["hash,length\n", *lines]))


if __name__ == "__main__":
    keep_optima(Path(argument) for argument in sys.argv[1:])
