"""The whole network, and its weights as plain arrays."""

from torch import Tensor, nn

from rlyard.contract import InputError, Weights
from rlyard.families.tsp.neural.decoder import Decoder, Tables
from rlyard.families.tsp.neural.encoder import Encoder
from rlyard.families.tsp.neural.geometry import Geometry
from rlyard.families.tsp.neural.settings import NetworkSettings
from rlyard.learn.networks import load_into, seeded, weights_of


class Policy(nn.Module):
    def __init__(self, settings: NetworkSettings, seed: int = 0) -> None:
        super().__init__()
        self.settings = settings
        with seeded(seed):
            self.encoder, self.decoder = Encoder(settings), Decoder(settings)

    def forward(self, points: Tensor) -> Tables:
        """Encodes (B, n, 2) cities in the unit square, n >= 2."""
        geometry = Geometry.of(points)
        features, edges = geometry.features() if self.settings.local_geometry else (points, None)
        return self.decoder(self.encoder(features, geometry), edges, geometry)

    def export_weights(self) -> Weights:
        return weights_of(self)

    def import_weights(self, weights: Weights, source: str) -> None:
        """Spare arrays are refused too, since they come from a deeper network."""
        ours = {name: tuple(tensor.shape) for name, tensor in self.state_dict().items()}
        theirs = {name: array.shape for name, array in weights.items()}
        for name in ours | theirs:
            if ours.get(name) != theirs.get(name):
                raise InputError(
                    f"{source}: these weights are for another network: {name} is"
                    f" {theirs.get(name, 'absent')} there and {ours.get(name, 'absent')} here"
                )
        load_into(self, weights)
