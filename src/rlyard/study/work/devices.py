"""Chooses the device. That is not a param: changing it retrains nothing."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from rlyard.study.base.layout import Layout
from rlyard.study.params.blocks import FamilyParams
from rlyard.study.params.stage_files import written_stages

AGENT_STEPS = ("train", "cell", "evaluate")
_changes = ExitStack()  # of torch's global switches


def takes_gpu(
    arguments: Sequence[str], block: FamilyParams | None, meta: Mapping[str, Any] | None = None
) -> bool:
    """Whether the stage `workflow/stage ARGUMENTS` is marked for a GPU. Without a `meta`, the one
    in its family's dvc.yaml is read."""
    # The stages of a matrix share one `meta`, whatever their agents.
    if block and len(arguments) > 2:
        kind = block.outline.agents.get(arguments[2], {}).get("kind")
        if kind in block.family.description.cpu_only:
            return False
    meta = _written_meta(arguments) if meta is None else meta
    return bool(meta.get("gpu", bool(arguments) and arguments[0] in AGENT_STEPS))


def prepare_torch(may_take_gpu: bool = True) -> str:
    """A GPU if CUDA_VISIBLE_DEVICES leaves one, else the CPU, set up so that runs repeat."""
    import torch

    # Attention weights that underflow to subnormal numbers slow a CPU many times over.
    torch.set_flush_denormal(True)
    if not may_take_gpu:
        return "cpu"
    if not torch.cuda.is_available():
        if os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1"):
            logging.getLogger("rlyard").warning("torch cannot use the GPU, so this runs on the CPU")
        return "cpu"

    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # as workflow/stage has it
    # With a mere warning, attention would also keep its backward pass that cannot repeat.
    _changes.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
    torch.use_deterministic_algorithms(True)
    for owner, switch in [
        (torch.backends.cudnn, "benchmark"),  # it picks convolutions by the clock
        (torch.backends.cudnn, "allow_tf32"),  # it rounds to 10 bits, and only on some cards
        (torch.backends.cuda.matmul, "allow_tf32"),
    ]:
        with suppress(RuntimeError):  # torch will not say, once fp32_precision has been set
            _changes.callback(setattr, owner, switch, getattr(owner, switch))
        setattr(owner, switch, False)
    return "cuda"


def restore_torch() -> None:
    """Puts back the switches that `prepare_torch` set for a GPU."""
    _changes.close()


def _written_meta(arguments: Sequence[str]) -> Mapping[str, Any]:
    """DVC does not tell a command which stage it is, so it is found by its words."""
    stages = written_stages(Layout(arguments[1]).stages) if arguments[1:] else {}
    for words, stage in stages.items():
        if len(words) == len(arguments) and all(
            "${" in word or word == own for word, own in zip(words, arguments, strict=True)
        ):
            return stage.get("meta") or {}
    return {}
