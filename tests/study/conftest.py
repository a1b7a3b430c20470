import sys

import pytest
from studies import Study

import rlyard.families


@pytest.fixture
def enter(monkeypatch):
    """Makes a study the working directory, and afterwards forgets what was imported from it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(rlyard.families, "__path__", list(rlyard.families.__path__))

    def into(study):
        monkeypatch.chdir(study.path)
        return study

    yield into
    for name in [name for name in sys.modules if name.startswith("rlyard.families.bandit")]:
        del sys.modules[name]


@pytest.fixture
def toy(enter, tmp_path):
    """The toy study, not yet run."""
    return enter(Study.toy(tmp_path / "study"))
