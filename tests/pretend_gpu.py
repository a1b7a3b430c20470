"""CUDA's rules about devices, on a torch that has only the CPU. The numbers are the CPU's.

Memory that is "on the GPU" carries a label, which results inherit. What CUDA refuses then raises:
mixed devices, NumPy's view of such memory, a generator from elsewhere, a product of integers, and
an operation that cannot repeat once deterministic algorithms are demanded.
"""

from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
ANSWERS = {"device": CUDA, "is_cuda": True, "is_cpu": False}
TAKE_CPU_INDICES = {"index", "index_put", "_index_put_impl"}
TAKE_CPU_SCALARS = {"fill", "masked_fill", "where", "_foreach_mul"}
PRODUCTS = {"mm", "bmm", "mv", "dot", "addmm", "addmv", "baddbmm"}
# From the list in torch.use_deterministic_algorithms, by the names of their kernels.
UNREPEATABLE = {
    *("histc", "put", "nll_loss2d_forward", "_ctc_loss_backward", "max_unpool2d"),
    *("_adaptive_avg_pool2d_backward", "adaptive_max_pool2d_backward", "avg_pool3d_backward"),
    *("grid_sampler_2d_backward", "upsample_bicubic2d_backward", "upsample_linear1d_backward"),
}
CpuGenerator, clip_gradients = torch.Generator, torch.nn.utils.clip_grad_norm_


class Generator(CpuGenerator):
    """CUDA's uses another algorithm, so the two take no state from each other."""

    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self._device = CUDA if _means_gpu(device) else CPU

    @property
    def device(self):
        return self._device

    def get_state(self):
        state = super().get_state()
        return torch.cat([state, state[:1]]) if self.device == CUDA else state

    def set_state(self, state):
        return super().set_state(state[:-1].clone() if self.device == CUDA else state)


class _AnyGenerator(type):
    def __instancecheck__(cls, thing):
        return isinstance(thing, CpuGenerator)

    def __call__(cls, device="cpu"):
        return Generator(device)


class _Kernels(TorchDispatchMode):
    """Below autograd, so it sees the backward pass too."""

    ran = 0

    @classmethod
    def _should_skip_dynamo(cls):  # importing torch's compiler takes seconds
        return False

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        inputs = _tensors((*args, *kwargs.values()))
        left_behind = [tensor for tensor in inputs if not _is_on_gpu(tensor)]
        if len(left_behind) == len(inputs) or kernel is torch.ops.aten.copy_.default:
            return kernel(*args, **kwargs)
        name = kernel.overloadpacket.__name__.removesuffix("_")
        if left_behind and not _may_stay(kernel, name, left_behind, args[0]):
            raise RuntimeError(f"{kernel}: expected all tensors to be on the same device")
        if name in PRODUCTS and not inputs[-1].is_floating_point():
            raise RuntimeError(f"{kernel}: CUDA does not multiply matrices of integers")
        sums_floats = name == "cumsum" and inputs[0].is_floating_point()
        if (name in UNREPEATABLE or sums_floats) and torch.get_deterministic_debug_mode() == 2:
            raise RuntimeError(f"{kernel} does not have a deterministic implementation")
        self.ran += 1
        return _label(kernel(*args, **kwargs), True)


class _Calls(TorchFunctionMode):
    """Above autograd, where code names devices."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        is_there = bool(args) and isinstance(args[0], Tensor) and _is_on_gpu(args[0])
        if is_there:
            if name == "__get__" and function.__self__.__name__ in ANSWERS:
                return ANSWERS[function.__self__.__name__]
            if name in ("numpy", "__array__") and not kwargs.get("force"):
                raise TypeError("can't convert cuda:0 device type tensor to numpy")
            if name == "__deepcopy__":
                with _disable_current_modes():
                    return _label(function(*args, **kwargs), True)
            if name == "one_hot":  # it makes its zeros in C++, by the real device
                return _label(function(_move("cpu", True, args[0]), *args[1:], **kwargs), True)
        if name in ("to", "cpu", "cuda"):
            return _move(name, is_there, *args, **kwargs)
        named = kwargs.get("device")
        goes_there = is_there if named is None else _means_gpu(named)
        generator = kwargs.get("generator")
        if generator is not None and _means_gpu(generator.device) != goes_there:
            raise RuntimeError(f"{name}: the generator is on another device")
        if named is None and name != "new_tensor":
            return function(*args, **kwargs)
        made = function(*args, **kwargs | {"device": CPU})
        if not isinstance(made, Tensor) or _is_on_gpu(made) == goes_there:
            return made
        return _label(made.clone() if name in ("as_tensor", "asarray") else made, goes_there)


def _move(name, is_there, tensor, *args, **kwargs):
    goes_there = {"cpu": False, "cuda": True}.get(name, is_there)
    for given in (*args, *kwargs.values()):
        if isinstance(given, Tensor):
            goes_there, tensor = _is_on_gpu(given), tensor.to(given.dtype)
        elif isinstance(given, torch.dtype):
            tensor = tensor.to(given)
        elif isinstance(given, str | torch.device):
            goes_there = _means_gpu(given)
    return tensor if goes_there == is_there else _label(tensor.clone(), goes_there)


def _may_stay(kernel, name, tensors, first):
    is_first_among = any(tensor is first for tensor in tensors)
    if name in TAKE_CPU_INDICES:
        return not is_first_among and not any(t.ndim and t.is_floating_point() for t in tensors)
    if name in TAKE_CPU_SCALARS or torch.Tag.pointwise in kernel.tags:
        is_written = is_first_among and kernel._schema.is_mutable
        return not is_written and not any(tensor.ndim for tensor in tensors)
    return False


def _tensors(things):
    found = []
    for thing in things:
        if isinstance(thing, Tensor):
            found.append(thing)
        elif isinstance(thing, list | tuple):
            found += _tensors(thing)
    return found


def _is_on_gpu(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def _label(result, is_on_gpu):
    with torch._C.DisableTorchFunction():
        for tensor in _tensors([result]):
            tensor.untyped_storage().is_on_gpu = is_on_gpu
    return result


def _means_gpu(device):
    return str(device).startswith("cuda")


def _clip(*args, **kwargs):
    with torch._C.DisableTorchFunction():  # it groups tensors in C++, by their real device
        return clip_gradients(*args, **kwargs)


def _demand_determinism(mode, warn_only=False):
    """torch's own function also imports its compiler."""
    torch.set_deterministic_debug_mode(int(mode) * (1 if warn_only else 2))


@contextmanager
def pretend_gpu():
    """Yields something whose `ran` counts the kernels that ran on the GPU."""
    with (
        patch("torch.cuda.is_available", lambda: True),
        patch("torch.Generator", _AnyGenerator("Generator", (), {})),
        patch("torch.nn.utils.clip_grad_norm_", _clip),
        patch("torch.use_deterministic_algorithms", _demand_determinism),
        _Calls(),
        _Kernels() as kernels,
    ):
        yield kernels
