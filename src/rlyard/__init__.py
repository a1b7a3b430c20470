"""A reproducible workbench for reinforcement learning on optimisation problems."""
