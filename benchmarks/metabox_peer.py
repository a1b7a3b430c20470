"""Times MetaBox's agents. metabox.py runs this with the Python of MetaBox's own environment.

Usage: metabox_peer.py AGENT FUNCTION... It prints the CPU seconds an episode as JSON, last.
"""

import copy
import json
import sys
import time
from unittest.mock import Mock

import torch
from metaevobox import Config, construct_problem_set
from metaevobox.baseline import metabbo
from metaevobox.environment import PBO_Env, optimizer


def main() -> None:
    name, *numbers = sys.argv[1:]
    del sys.argv[1:]  # Config reads them
    torch.set_num_threads(1)
    config = Config({"train_problem": "bbob-10D", "train_difficulty": "all", "device": "cpu"})
    config.full_meta_data = False
    config, (problems, _) = construct_problem_set(config)
    by_number = {type(problem).__name__.removeprefix("F"): problem for problem in problems.data}
    agent, backbone = (
        getattr(metabbo, name)(config),
        getattr(optimizer, f"{name}_Optimizer")(config),
    )

    def environments() -> list[PBO_Env]:
        return [PBO_Env(copy.deepcopy(by_number[n]), copy.deepcopy(backbone)) for n in numbers]

    seeds, seconds = list(range(len(numbers))), {}
    started = time.process_time()
    for environment, seed in zip(environments(), seeds, strict=True):
        outcome = agent.rollout_episode(environment, seed)
        assert outcome["fes"] == 20_000, outcome["fes"]
    seconds["rollout"] = (time.process_time() - started) / len(numbers)
    agent.log_to_tb_train = Mock()  # it cannot train without a log, and we keep none either
    started = time.process_time()
    agent.train_episode(environments(), seeds, para_mode="dummy")
    seconds["training"] = (time.process_time() - started) / len(numbers)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
