"""The portfolio's optimisers. Each is a State, a `begin`, and a kernel `advance(state, board)`.

`advance` takes the costs of the points on the board, if there are any, and puts its next points
there. It leaves none when its slice is over, and a later call goes on from there. Called on an
empty board, it always asks for at least one point.
"""
