"""The first module that the rules of rlyard 0.1 import, and so the place to name their upgrade."""

raise ImportError("rlyard 0.1 made this study. Run `rlyard upgrade` in it once; nothing is lost")
