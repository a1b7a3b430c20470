"""Your own Gymnasium environments. Register each here, and name its id in control.data.train.tasks:

import gymnasium

class Maze(gymnasium.Env): ...

gymnasium.register("Maze-v0", Maze, max_episode_steps=200)
"""
