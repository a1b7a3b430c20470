"""The versions of the package, and of the machinery that runs a stage."""

__version__ = "0.3.0"

# Stands, in every spec, for the code that fingerprints leave out: rlyard.study and rlyard.contract.
# Raise it when a change there alters what a stage writes.
MACHINERY = 2
