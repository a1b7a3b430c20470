import sys

import pytest

import rlyard.families


@pytest.fixture
def enter(monkeypatch):
    """Changes the working directory, and afterwards takes any study off the import paths."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(rlyard.families, "__path__", list(rlyard.families.__path__))
    return monkeypatch.chdir
