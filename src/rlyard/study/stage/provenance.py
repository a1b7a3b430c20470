"""Where and with what a run took place. None of it is hashed, so a change retrains nothing."""

import json
import os
import platform
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from typing import Any


def versions() -> dict[str, str]:
    """Of Python, and of the libraries that decide a run's numbers."""
    libraries = ("numpy", "numba", "torch", "gymnasium")
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in libraries}


def provenance(device: str) -> dict[str, Any]:
    facts: dict[str, Any] = {"device": device, "versions": versions(), "commit": _study_commit()}
    facts["visible_gpus"] = os.environ.get("CUDA_VISIBLE_DEVICES")
    if device == "cuda":
        facts["gpu"] = sys.modules["torch"].cuda.get_device_name()
    with suppress(metadata.PackageNotFoundError):
        package = metadata.distribution("rlyard")
        facts["versions"]["rlyard"] = package.version
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        facts["package_commit"] = origin.get("vcs_info", {}).get("commit_id")
    return facts


def _study_commit() -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "rev-parse", "--verify", "HEAD"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return None
