"""Versions. Every stage of a study made by rlyard 0.1 depends on this folder, so a new number here
is what makes `dvc repro` rerun such a study after an upgrade."""

__version__ = "0.2.0"

# Stands, in every spec, for the code that fingerprints leave out: rlyard.study and rlyard.contract.
# Raise it when a change there alters what a stage writes.
MACHINERY = 1
