"""Chooses the device. That is not a param: changing it retrains nothing."""


def prepare_torch() -> str:
    """A GPU if CUDA_VISIBLE_DEVICES leaves one, else the CPU, set up so that runs repeat."""
    import torch

    # Attention weights that underflow to subnormal numbers slow a CPU many times over.
    torch.set_flush_denormal(True)
    if not torch.cuda.is_available():
        return "cpu"
    torch.use_deterministic_algorithms(True, warn_only=True)
    return "cuda"
