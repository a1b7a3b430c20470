"""Plain test functions in their CEC forms, over the last axis. Each is 0 at z = 0."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

Objective = Callable[[Tensor], Tensor]


def squares(z: Tensor) -> Tensor:
    return _total(z.square())


def bent_cigar(z: Tensor) -> Tensor:
    return z[..., 0].square() + 1e6 * squares(z[..., 1:])


def discus(z: Tensor) -> Tensor:
    return 1e6 * z[..., 0].square() + squares(z[..., 1:])


def ellipsoid(z: Tensor) -> Tensor:
    return z.square() @ torch.logspace(0, 6, z.shape[-1], dtype=z.dtype, device=z.device)


def rastrigin(z: Tensor) -> Tensor:
    return _total((2 * math.pi * z).cos_().mul_(-10).add_(10).addcmul_(z, z))


def bi_rastrigin(z: Tensor) -> Tensor:
    dimension, z = z.shape[-1], 2 * z
    depth = 1 - 1 / (2 * math.sqrt(dimension + 20) - 8.2)
    apart = 2.5 + math.sqrt((2.5**2 - 1) / depth)
    funnels = torch.minimum(squares(z), dimension + depth * squares(z + apart))
    return funnels + 10 * (dimension - _total((2 * math.pi * z).cos_()))


def schwefel(z: Tensor) -> Tensor:
    z = z + 420.9687462275036
    size = z.abs()
    beyond = (size - 500).clamp_min_(0)
    folded = size.clamp_max_(500) - (beyond - 500 * (beyond / 500).floor_())
    waves = z.sign() * folded * folded.abs().sqrt_().sin_()
    return _total(418.9828872724338 - waves) + squares(beyond) / (1e4 * z.shape[-1])


def griewank(z: Tensor) -> Tensor:
    scales = torch.arange(1, z.shape[-1] + 1, dtype=z.dtype, device=z.device).rsqrt()
    return 1 + squares(z) / 4000 - (z * scales).cos_().prod(-1)


def ackley(z: Tensor) -> Tensor:
    radius = (squares(z) / z.shape[-1]).sqrt_()
    return 20 + math.e - 20 * (-0.2 * radius).exp_() - (2 * math.pi * z).cos_().mean(-1).exp_()


def rosenbrock_terms(z: Tensor) -> Tensor:
    """One for each neighbouring pair. They vanish at z = 1."""
    head = z[..., :-1]
    return (head.square() - z[..., 1:]).square_().mul_(100).add_((head - 1).square_())


def rosenbrock(z: Tensor) -> Tensor:
    return _total(rosenbrock_terms(z + 1))


def griewank_rosenbrock(z: Tensor) -> Tensor:
    terms = rosenbrock_terms(torch.cat([z, z[..., :1]], -1) + 1)
    return _total(terms.square() / 4000 - terms.cos() + 1)


def schaffer_f6(z: Tensor) -> Tensor:
    pairs = z.square() + z.roll(-1, -1).square()
    return _total(0.5 + (pairs.sqrt().sin_().square_() - 0.5) / (1 + pairs / 1000).square_())


def happy_cat(z: Tensor) -> Tensor:
    length, total = squares(z - 1), _total(z - 1)
    return (length - z.shape[-1]).abs() ** 0.25 + (length / 2 + total) / z.shape[-1] + 0.5


def hgbat(z: Tensor) -> Tensor:
    length, total = squares(z - 1), _total(z - 1)
    return (length**2 - total**2).abs().sqrt_() + (length / 2 + total) / z.shape[-1] + 0.5


def _total(z: Tensor) -> Tensor:
    """A product is several times faster than torch's sum over a short axis."""
    return z @ z.new_ones(z.shape[-1])
