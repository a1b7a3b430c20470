"""The actor of GLEET's own network, compiled, for runs on the CPU that learn nothing.

It decides in every generation, and torch spends most of that time on calls and on attention heads
of four numbers. Here a matrix has a column for each particle, so that the loops over particles
become vector instructions with no sum reordered. A test holds it to the torch network.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Layer = tuple[Floats, Floats]  # weights and biases
BlockWeights = tuple[Floats, Layer, Layer]  # the four maps of attention, and the feed-forward's

_compiled = njit(cache=True, error_model="numpy")  # no fastmath: see problem/kernels.py
_LOG2_E = np.float32(1 / math.log(2))
_POWERS_OF_2 = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(6, -1, -1))


@_compiled
def act(
    observation: Floats,
    embedding: Floats,
    memory: Floats,
    encoder: BlockWeights,
    decoder: BlockWeights,
    output_layers: tuple[Layer, Layer, Layer],
    heads: int,
    slope: float,
) -> Floats:
    """Maps [episodes, particles, features] to [episodes, particles, 2]."""
    episodes, size, _ = observation.shape
    outputs = np.empty((episodes, size, 2), np.float32)
    for episode in range(episodes):
        hidden = embedding @ observation[episode].T
        hidden = _block(hidden, hidden, encoder, heads)
        hidden = _block(hidden, memory @ observation[episode].T, decoder, heads)
        for layer in range(3):
            hidden = _dense(hidden, output_layers[layer], 1.0 if layer == 2 else slope)
        for i in range(size):
            outputs[episode, i, 0], outputs[episode, i, 1] = hidden[0, i], hidden[1, i]
    return outputs


@_compiled
def _block(x: Floats, queries: Floats, weights: BlockWeights, heads: int) -> Floats:
    maps, widen, narrow = weights
    q, k, v = maps[0] @ queries, maps[1] @ x, maps[2] @ x
    length = len(x) // heads
    for first in range(0, len(x), length):
        rows = slice(first, first + length)
        chances = k[rows].T @ q[rows]
        totals = _exponentiate(chances)
        mixed = v[rows] @ chances
        for row in range(length):
            for i in range(len(totals)):
                v[first + row, i] = mixed[row, i] / totals[i]
    x = _add_and_standardise(maps[3] @ v, x)
    return _add_and_standardise(_dense(_dense(x, widen, 0.0), narrow, 1.0), x)


@_compiled
def _exponentiate(scores: Floats) -> Floats:
    """Makes each column its softmax times a total, in place, and returns the totals."""
    highest, totals = scores[0].copy(), np.zeros(len(scores), np.float32)
    for j in range(len(scores)):
        for i in range(len(highest)):
            highest[i] = scores[j, i] if scores[j, i] > highest[i] else highest[i]
    for j in range(len(scores)):
        for i in range(len(highest)):
            scores[j, i] = _exp(scores[j, i] - highest[i])
            totals[i] += scores[j, i]
    return totals


@_compiled
def _exp(value: np.float32) -> np.float32:
    """For values up to 0, to single precision. A call of math.exp would keep the loop scalar."""
    power = value * _LOG2_E
    power = power if power > np.float32(-60) else np.float32(-60)
    whole = np.floor(power + np.float32(0.5))
    result = np.float32(0)
    for coefficient in _POWERS_OF_2:  # the Taylor series of 2^x
        result = result * (power - whole) + coefficient
    return result * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@_compiled
def _dense(x: Floats, layer: Layer, slope: float) -> Floats:
    """A linear layer, whose negative outputs are scaled by the slope."""
    y, leak = layer[0] @ x, np.float32(slope)
    for row in range(len(y)):
        bias = layer[1][row]
        for i in range(y.shape[1]):
            value = y[row, i] + bias
            y[row, i] = value if value > 0 else leak * value
    return y


@_compiled
def _add_and_standardise(y: Floats, x: Floats) -> Floats:
    """Adds x to y in place, and then does as WholeNorm."""
    total, squares = 0.0, 0.0
    for row in range(len(y)):
        for i in range(y.shape[1]):
            y[row, i] += x[row, i]
            total += y[row, i]
            squares += np.float64(y[row, i]) ** 2
    mean = np.float32(total / y.size)
    scale = np.float32(1 / math.sqrt((squares - total**2 / y.size) / (y.size - 1) + 1e-5))
    for row in range(len(y)):
        for i in range(y.shape[1]):
            y[row, i] = (y[row, i] - mean) * scale
    return y
