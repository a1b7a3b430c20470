"""Runs a benchmark and keeps what it prints: python benchmarks/record.py NAME [ARGUMENT...]

The page is benchmarks/results/NAME.md. It is replaced only if the benchmark succeeds.
"""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return name[1] if name else platform.processor()


def record(name: str, arguments: list[str]) -> None:
    command = [sys.executable, str(FOLDER / f"{name}.py"), *arguments]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    # Markdown would run plain lines together.
    body = re.sub(r"(?m)^(?=[^|\n])", "\n", printed).strip()
    page = (
        f"# {name}\n\n`benchmarks/{name}.py` printed this on {os.cpu_count()} cores of"
        f" {processor()}, with Python {platform.python_version()}.\n"
        f"[The manual](../../docs/benchmarks.md) has the method.\n\n{body}\n"
    )
    (FOLDER / "results" / f"{name}.md").write_text(page, encoding="utf-8")
    print(page)


if __name__ == "__main__":
    record(sys.argv[1], sys.argv[2:])
