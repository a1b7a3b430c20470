"""`rlyard teach`: games with a teacher who may be a person."""
