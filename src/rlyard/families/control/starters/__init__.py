"""The files that `rlyard new` copies into a study."""
