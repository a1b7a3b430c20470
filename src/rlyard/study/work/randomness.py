"""The global random generators, from which dropout, layers' first weights and plain code draw."""

import random
import sys
from typing import Any

import numpy as np


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class GlobalGenerators:
    """Their states, in the form that a checkpoint can hold."""

    def state_dict(self) -> dict[str, Any]:
        version, words, spare = random.getstate()
        state = {"python": [version, np.array(words), spare], "numpy": np.random.get_state()}
        if torch := sys.modules.get("torch"):
            state["torch"] = torch.get_rng_state()
            if torch.cuda.is_initialized():
                state["cuda"] = torch.cuda.get_rng_state()
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        version, words, spare = state["python"]
        random.setstate((version, tuple(words.tolist()), spare))
        np.random.set_state(state["numpy"])
        if "torch" in state:
            sys.modules["torch"].set_rng_state(state["torch"])
        if "cuda" in state and sys.modules["torch"].cuda.is_available():
            sys.modules["torch"].cuda.set_rng_state(state["cuda"])
