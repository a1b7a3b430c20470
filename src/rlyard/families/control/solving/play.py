"""`rlyard play control`: one episode of a trained agent, in the terminal or as a GIF."""

import sys
import time
from pathlib import Path
from typing import Any

from gymnasium import spaces
from gymnasium.error import Error as GymnasiumError

from rlyard.contract import InputError, Weights
from rlyard.families.control.problem.envs.making import Env, make_env
from rlyard.families.control.problem.episodes import Episodes
from rlyard.families.control.problem.policies import TablePolicy, with_noise
from rlyard.families.control.problem.views import Policy
from rlyard.families.control.settings import DataSettings, Rules
from rlyard.files.animation import as_picture, save_gif
from rlyard.files.scripts import run_script
from rlyard.learn.parts import rules_of

CLEAR_SCREEN = "\x1b[H\x1b[2J"


def replay(part: Weights, study: DataSettings | None, seed: int, gif: Path | None) -> None:
    rules = Rules(**rules_of(part))
    trusted = {given.id or name for name, given in study.tasks.items()} if study else set()
    if ":" in str(rules.id) and rules.id not in trusted:
        raise InputError(f"{rules.id} would import a module; play it in a study that lists it")
    if study:  # which also lets its modules be imported
        run_script(Path(study.own_file))
    try:
        modes = make_env(rules).metadata.get("render_modes", [])
    except GymnasiumError as error:
        raise InputError(f"{rules.id}: {error} Play it in the study that trained it.") from None
    if gif and "rgb_array" not in modes:
        raise InputError(f"{rules.id} draws no pictures; leave out --gif")
    env = make_env(rules, "rgb_array" if gif else "ansi" if "ansi" in modes else None)
    pause, pictures = 1 / env.metadata.get("render_fps", 10), []
    policy = with_noise(_stored_policy(part, env), rules.test_epsilon, env.action_space, seed)
    episodes = Episodes([env], [seed])
    [episode] = episodes.begin()
    while True:
        frame: Any = env.render() if env.render_mode else None
        if gif:
            pictures.append(as_picture(frame))
        else:
            seen = episode.observation if spaces.flatdim(env.observation_space) < 1000 else ""
            print(CLEAR_SCREEN * sys.stdout.isatty() + str(frame or seen).rstrip())
            print(f"step {len(episode.actions)}, return {episode.total:g}", flush=True)
            time.sleep(pause * sys.stdout.isatty())
        if episode.is_over:
            break
        episodes.step(policy(*episodes.observe()))
    if gif:
        save_gif(gif, pictures, pause)
    print(f"The episode returned {episode.total:g} in {len(episode.actions)} steps.")


def _stored_policy(part: Weights, env: Env) -> Policy:
    """Tells the packaged agents' weights apart by their names. Only a network loads torch."""
    if "values" in part:
        return TablePolicy(part["values"])
    from rlyard.families.control.neural.actor_critic import WIDTHS, build_actor_critic
    from rlyard.families.control.neural.network import greedy, stored_network

    if WIDTHS in part:
        return build_actor_critic(env, part[WIDTHS].tolist(), 0, part).greedy
    return greedy(stored_network(env, part))
