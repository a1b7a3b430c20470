import sys

import pytest

from rlyard.cli import main


@pytest.fixture
def solve(monkeypatch, capfd, tmp_path):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["rlyard", "solve", "hls", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run
