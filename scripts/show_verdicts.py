"""Prints a finished study's verdicts, for the end of `make demo`: show_verdicts.py STUDY"""

import json
import sys
from pathlib import Path

from rlyard.report.page import SECTION


def show_section(section: dict) -> None:
    groups: dict[tuple[str, str], list[dict]] = {}
    for row in section["questions"]:
        groups.setdefault((row["task"], row["metric"]), []).append(row)
    for (task, metric), rows in groups.items():
        better = rows[0]["better"]
        print(f"\n{section['title']}, {task}. {section['labels'][metric]}; {better} is better.")
        scores = {
            entry["method"]: entry["estimate"]
            for entry in section["summary"]
            if (entry["task"], entry["metric"]) == (task, metric)
        }
        for method in sorted(scores, key=scores.get, reverse=better == "higher"):
            print(f"{scores[method]:8.2f}  {method}")
        print()
        for row in rows:
            print(f"{row['asked']} {row['answer']}.")
            print(f"  {row['method']} against {row['rival']}: {row['why']}")


if __name__ == "__main__":
    results = Path(sys.argv[1], "results")
    for file in sorted(results.glob(f"sections/*/{SECTION}")):
        show_section(json.loads(file.read_text("utf-8")))
    print(f"\nThe report is {results / 'report.html'}")
