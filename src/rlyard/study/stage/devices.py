"""Chooses the device. That is not a param: changing it retrains nothing."""

import logging
import os


def prepare_torch() -> str:
    """A GPU if CUDA_VISIBLE_DEVICES leaves one, else the CPU, set up so that runs repeat."""
    import torch

    # Attention weights that underflow to subnormal numbers slow a CPU many times over.
    torch.set_flush_denormal(True)
    if not torch.cuda.is_available():
        if os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1"):
            logging.getLogger("rlyard").warning("torch cannot use the GPU, so this runs on the CPU")
        return "cpu"
    torch.use_deterministic_algorithms(True, warn_only=True)
    return "cuda"
