"""The 24 noiseless BBOB functions (Hansen, Finck, Ros and Auger, 2009), as ioh numbers them.

Each builder returns a function from points [instances, n, D] in [-5, 5]^D to errors [instances, n].
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor

from rlyard.families.bbo.problem.bases import Objective, rastrigin, rosenbrock_terms, squares
from rlyard.families.bbo.problem.bbob_instances import (
    SECOND_STREAM,
    Array,
    Instances,
    normal,
    shift,
    uniform,
)

HALF_WIDTH = 5.0


def _oscillate(z: Tensor) -> Tensor:
    sign = z.sign()
    log = z.abs().clamp_min_(1e-300).log_()
    # The two frequencies are 10 and 7.9 above 0, and 5.5 and 3.1 below.
    signed = sign * log
    first, second = (7.75 * log).add_(signed, alpha=2.25), (5.5 * log).add_(signed, alpha=2.4)
    return first.sin_().add_(second.sin_()).mul_(0.049).exp_().mul_(z)


def _break_symmetry(z: Tensor, strength: Tensor) -> Tensor:
    positive = z.clamp_min(1e-300)
    return positive.sqrt().mul_(positive.log_()).mul_(strength).exp_().mul_(z)


def _penalty(x: Tensor) -> Tensor:
    return squares(x.abs().sub_(HALF_WIDTH).clamp_min_(0))


def _sphere(i: Instances) -> Objective:
    return lambda x: squares(x - i.shift)


def _separable_ellipsoid(i: Instances) -> Objective:
    weights = 1e6**i.ramp
    return lambda x: _oscillate(x - i.shift).square_() @ weights


def _separable_rastrigin(i: Instances) -> Objective:
    strength, stretch = 0.2 * i.ramp, i.stretch(10)
    return lambda x: rastrigin(_break_symmetry(_oscillate(x - i.shift), strength) * stretch)


def _bueche_rastrigin(i: Instances) -> Objective:
    centre, stretch = i.shift.clone(), i.stretch(10)
    centre[..., ::2].abs_()

    def error(x: Tensor) -> Tensor:
        z = _oscillate(x - centre) * stretch
        z[..., ::2] += 9 * z[..., ::2].clamp_min(0)
        return rastrigin(z) + 100 * _penalty(x)

    return error


def _linear_slope(i: Instances) -> Objective:
    signs, slopes = i.shift.sign(), 10**i.ramp
    return lambda x: (HALF_WIDTH - signs * x).clamp_min_(0) @ slopes


def _attractive_sector(i: Instances) -> Objective:
    skew = i.skew(10) * i.shift.sign()

    def error(x: Tensor) -> Tensor:
        z = (x - i.shift) @ skew
        return _oscillate(squares(z.add_(z.clamp_min(0), alpha=99))) ** 0.9

    return error


def _step_ellipsoid(i: Instances) -> Objective:
    inward, weights = i.inner_rotation * i.stretch(10), 100**i.ramp

    def error(x: Tensor) -> Tensor:
        z = (x - i.shift) @ inward
        steps = torch.where(z.abs() > 0.5, (z + 0.5).floor_(), (10 * z + 0.5).floor_() / 10)
        # As in ioh the lowest step is flat, where the definition gives it a slope of 1e-5.
        return 0.1 * ((steps @ i.rotation).square_() @ weights) + _penalty(x)

    return error


def _valley_scale(i: Instances) -> float:
    return max(1, math.sqrt(i.dimension) / 8)


def _rosenbrock(i: Instances) -> Objective:
    centre, scale = 0.75 * i.shift, _valley_scale(i)
    return lambda x: rosenbrock_terms(scale * (x - centre) + 1).sum(-1)


def _rotated_rosenbrock(i: Instances) -> Objective:
    inward = _valley_scale(i) * i.inner_rotation
    return lambda x: rosenbrock_terms(x @ inward + 0.5).sum(-1)


def _ellipsoid(i: Instances) -> Objective:
    weights = 1e6**i.ramp
    return lambda x: _oscillate((x - i.shift) @ i.rotation).square_() @ weights


def _discus(i: Instances) -> Objective:
    weights = 1 + (1e6 - 1) * (i.ramp == 0).double()
    return lambda x: _oscillate((x - i.shift) @ i.rotation).square_() @ weights


def _bent_cigar(i: Instances) -> Objective:
    centre, strength = i.draw(shift, SECOND_STREAM), 0.5 * i.ramp
    weights = 1 + (1e6 - 1) * (i.ramp > 0).double()

    def error(x: Tensor) -> Tensor:
        z = _break_symmetry((x - centre) @ i.rotation, strength) @ i.rotation
        return z.square_() @ weights

    return error


def _sharp_ridge(i: Instances) -> Objective:
    skew, across = i.skew(10), (i.ramp > 0).double()

    def error(x: Tensor) -> Tensor:
        squared = ((x - i.shift) @ skew).square_()
        return squared[..., 0] + 100 * (squared @ across).sqrt_()

    return error


def _different_powers(i: Instances) -> Objective:
    powers = 2 + 4 * i.ramp
    return lambda x: ((x - i.shift) @ i.rotation).abs_().log_().mul_(powers).exp_().sum(-1).sqrt_()


def _rastrigin(i: Instances) -> Objective:
    strength, skew = 0.2 * i.ramp, i.skew(10)

    def error(x: Tensor) -> Tensor:
        return rastrigin(_break_symmetry(_oscillate((x - i.shift) @ i.rotation), strength) @ skew)

    return error


def _weierstrass(i: Instances) -> Objective:
    skew, orders = i.skew(0.01), torch.arange(12, device=i.device).double()
    frequencies, amplitudes = 2 * math.pi * 3**orders, 0.5**orders
    lowest = -amplitudes.sum()

    def error(x: Tensor) -> Tensor:
        z = _oscillate((x - i.shift) @ i.rotation) @ skew + 0.5
        waves = amplitudes @ torch.outer(frequencies, z.flatten()).cos_()
        return 10 * (waves.view_as(z).mean(-1) - lowest) ** 3 + 10 / i.dimension * _penalty(x)

    return error


def _schaffer(i: Instances, condition: float) -> Objective:
    strength, outward = 0.5 * i.ramp, i.inner_rotation * i.stretch(condition)

    def error(x: Tensor) -> Tensor:
        squared = (_break_symmetry((x - i.shift) @ i.rotation, strength) @ outward).square_()
        pairs = squared[..., :-1] + squared[..., 1:]
        ripples = pairs.log().mul_(0.1).exp_().mul_(50).sin_().square_().add_(1)
        return (pairs.sqrt_().sqrt_() * ripples).mean(-1).square_() + 10 * _penalty(x)

    return error


def _griewank_rosenbrock(i: Instances) -> Objective:
    inward = _valley_scale(i) * i.inner_rotation

    def error(x: Tensor) -> Tensor:
        terms = rosenbrock_terms(x @ inward + 0.5)
        return 10 + 10 * (terms / 4000 - terms.cos()).mean(-1)

    return error


def _schwefel(i: Instances) -> Objective:
    signs, stretch, best = (i.draw(uniform) - 0.5).sign(), i.stretch(10), 4.2096874637

    def error(x: Tensor) -> Tensor:
        z = 2 * signs * x - best
        z[..., 1:] += 0.25 * z[..., :-1]
        z = 100 * (z * stretch + best)
        waves = (z * z.abs().sqrt_().sin_()).mean(-1)
        return 0.01 * (418.9828872724339 - waves) + 100 * _penalty(z / 100)

    return error


def _gallagher(i: Instances, peaks: int) -> Objective:
    layout = i.draw(partial(peak_layout, peaks=peaks))
    centres, widths = layout[:, :peaks], layout[:, peaks:] / (-2 * i.dimension)
    heights = torch.linspace(1.1, 9.1, peaks - 1, dtype=torch.float64, device=i.device)
    log_heights = torch.cat([heights.new_tensor([10]), heights]).log()
    # The quadratic forms are multiplied out about the optimum, where no precision may be lost.
    best = centres[:, :1]
    offsets = (centres - best) @ i.inner_rotation
    factors = torch.cat([widths, -2 * widths * offsets], -1).mT
    constants = ((widths * offsets.square()).sum(-1) + log_heights)[:, None]

    def error(x: Tensor) -> Tensor:
        z = (x - best) @ i.inner_rotation
        highest = constants.baddbmm(torch.cat([z.square(), z], -1), factors).amax(-1)
        return _oscillate(10 - highest.exp_()).square_() + _penalty(x)

    return error


@lru_cache(maxsize=256)
def peak_layout(seed: int, dimension: int, peaks: int) -> Array:
    """The peaks' centres, and under them each peak's weights for the axes."""
    reach, first_condition = (5.0, math.sqrt(1000)) if peaks == 101 else (4.9, 1000.0)
    centres = reach * (2 * uniform(seed, peaks * dimension).reshape(peaks, dimension) - 1)
    centres[0] *= 0.8
    conditions = [first_condition, *1000 ** (uniform(seed, peaks - 1).argsort() / (peaks - 2))]
    weights = [
        condition ** (uniform(seed + 1000 * peak, dimension).argsort() / (dimension - 1) - 0.5)
        for peak, condition in enumerate(conditions)
    ]
    return np.vstack([centres, *weights])


def _katsuura(i: Instances) -> Objective:
    skew, scales = i.skew(100), 2 ** torch.arange(1, 33, device=i.device).double()
    positions = torch.arange(1, i.dimension + 1, device=i.device).double()

    def error(x: Tensor) -> Tensor:
        z = (x - i.shift) @ skew
        scaled = torch.outer(scales, z.flatten())
        teeth = (1 / scales) @ scaled.sub_(scaled.round()).abs_()
        log_product = (teeth.view_as(z) * positions).log1p_().sum(-1) * (10 / i.dimension**1.2)
        return 10 / i.dimension**2 * log_product.expm1_() + _penalty(x)

    return error


def _lunacek(i: Instances) -> Objective:
    signs, skew = i.draw(normal).sign(), i.skew(100)
    depth = 1 - 0.5 / (math.sqrt(i.dimension + 20) - 4.1)
    apart = 2.5 + math.sqrt((2.5**2 - 1) / depth)

    def error(x: Tensor) -> Tensor:
        z = 2 * signs * x - 2.5
        funnels = torch.minimum(squares(z), i.dimension + depth * squares(z + apart))
        waves = (z @ skew).mul_(2 * math.pi).cos_().sum(-1)
        return funnels + 10 * (i.dimension - waves) + 1e4 * _penalty(x)

    return error


BUILDERS: dict[int, Callable[[Instances], Objective]] = {
    1: _sphere,
    2: _separable_ellipsoid,
    3: _separable_rastrigin,
    4: _bueche_rastrigin,
    5: _linear_slope,
    6: _attractive_sector,
    7: _step_ellipsoid,
    8: _rosenbrock,
    9: _rotated_rosenbrock,
    10: _ellipsoid,
    11: _discus,
    12: _bent_cigar,
    13: _sharp_ridge,
    14: _different_powers,
    15: _rastrigin,
    16: _weierstrass,
    17: partial(_schaffer, condition=10),
    18: partial(_schaffer, condition=1000),
    19: _griewank_rosenbrock,
    20: _schwefel,
    21: partial(_gallagher, peaks=101),
    22: partial(_gallagher, peaks=21),
    23: _katsuura,
    24: _lunacek,
}
