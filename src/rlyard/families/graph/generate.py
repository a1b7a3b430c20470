"""Draws block-model graphs (Holland et al., 1983), and trains a classifier on each."""

import zlib

import numpy as np
import torch
from torch import nn

from rlyard.contract import Job
from rlyard.families.graph import Case, DataSettings
from rlyard.families.graph.victims import Array, Victims, gcn, save_victims
from rlyard.learn.optimiser import Optimiser, OptimiserSettings

CLASSES, FEATURES, HIDDEN = 3, 8, 16
OWN_NEIGHBOURS, OTHER_NEIGHBOURS = 3.0, 0.8  # expected, within a node's class and outside it
SIGNAL, LOUDNESS = 1.5, 3.0  # a class's mean against unit noise; an injected node against that mean
TRAINED_SHARE, EPOCHS = 0.3, 60
FITTING = OptimiserSettings(
    optimiser="adam", learning_rate=0.02, schedule="constant", gradient_clip=1e9
)
WEIGHT_DECAY = 0.01


def generate(settings: DataSettings, job: Job) -> None:
    cases = {}
    for name, case in settings.cases.items():
        rng = np.random.default_rng([settings.seed, zlib.crc32(f"{job.name} {name}".encode())])
        cases[name] = draw_victims(case, rng)
    save_victims(job.out, cases)


def draw_victims(case: Case, rng: np.random.Generator) -> Victims:
    nodes, everyone = case.nodes, case.nodes + case.injected
    classes = np.arange(everyone) % CLASSES
    alike = classes[:nodes, None] == classes[:nodes]
    chances = np.where(alike, OWN_NEIGHBOURS / alike.sum(1), OTHER_NEIGHBOURS / (~alike).sum(1))
    upper = np.triu(rng.random((case.graphs, nodes, nodes)) < chances, 1)
    adjacency = np.tile(np.eye(everyone, dtype=np.float32), (case.graphs, 1, 1))
    adjacency[:, :nodes, :nodes] += upper | upper.mT
    means = SIGNAL * np.eye(CLASSES, FEATURES)[classes]
    features = (means + rng.standard_normal((case.graphs, everyone, FEATURES))).astype(np.float32)
    features[:, nodes:] = LOUDNESS * means[nodes:]
    trained = round(TRAINED_SHARE * nodes)
    first, readout = _fit(adjacency, features, classes[:trained], rng)
    labels, tested = (
        np.tile(row, (case.graphs, 1)) for row in (classes[:nodes], np.arange(nodes) >= trained)
    )
    return Victims(
        adjacency, features @ first, readout, labels, tested, np.full(case.graphs, case.edges)
    )


def _fit(adjacency: Array, features: Array, labels: Array, rng: np.random.Generator) -> list[Array]:
    """All the graphs' classifiers at once, each on the labels of its first nodes."""
    layers = nn.ParameterList(
        torch.tensor(rng.normal(0, shape[0] ** -0.5, (len(features), *shape)), dtype=torch.float32)
        for shape in ((FEATURES, HIDDEN), (HIDDEN, CLASSES))
    )
    links, inputs, optimiser = (
        torch.tensor(adjacency),
        torch.tensor(features),
        Optimiser(layers, FITTING, EPOCHS),
    )
    for _ in range(EPOCHS):
        chances = gcn(links, inputs @ layers[0], layers[1]).log_softmax(2)
        loss = -chances[:, np.arange(len(labels)), labels].mean(1).sum()
        optimiser.descend(loss + WEIGHT_DECAY * sum(layer.square().sum() for layer in layers))
    return [layer.detach().numpy() for layer in layers]
