"""Reads and checks params.yaml, and makes the specs and dvc.yaml files that follow from it."""
