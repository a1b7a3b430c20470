"""Prints a finished study's verdicts, for the end of `make demo`: show_verdicts.py STUDY"""

import json
import sys
from pathlib import Path

from rlyard.report.page import SECTION


def show_section(section: dict) -> None:
    label = section["labels"][section["metric"]]
    for row in section["headlines"]:
        print(f"\n{section['title']}, {row['task']}. {label}; {section['better']} is better.")
        scores = {
            entry["method"]: entry["estimate"]
            for entry in section["summary"]
            if (entry["task"], entry["metric"]) == (row["task"], section["metric"])
        }
        for method in sorted(scores, key=scores.get, reverse=section["better"] == "higher"):
            print(f"{scores[method]:8.2f}  {method}")
        learning, classical = row["learning"], row["classical"] or {"method": "none"}
        answer = f"{row['verdict']}. {row['advice']}".strip()
        print(f"\nThe best agent is {row['agent']['method']}.")
        print(f"Did learning help? {learning['verdict']}. {learning['why']}")
        print(f"Does it beat the best classical method ({classical['method']})? {answer}")


if __name__ == "__main__":
    results = Path(sys.argv[1], "results")
    for file in sorted(results.glob(f"sections/*/{SECTION}")):
        show_section(json.loads(file.read_text("utf-8")))
    print(f"\nThe report is {results / 'report.html'}")
