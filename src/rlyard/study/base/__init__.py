"""What every other layer needs: where a study keeps things, its version, and its locks."""
