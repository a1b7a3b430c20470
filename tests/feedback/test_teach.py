import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from rlyard.cli import app
from rlyard.contract import InputError
from rlyard.families.feedback.pegs import Pegs
from rlyard.families.feedback.teaching.camera import Camera
from rlyard.families.feedback.teaching.lesson import Lesson, LessonSettings
from rlyard.families.feedback.teaching.log import Log


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def teach(options, typed=None):
    return (
        CliRunner()
        .invoke(app, ["teach", *shlex.split(options)], typed, catch_exceptions=False)
        .output
    )


def rows(query, log="teach.sqlite"):
    with closing(sqlite3.connect(log)) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("learner", ["bayesian", "original"])
def test_a_logged_game_replays_move_for_move(learner):
    first = teach(f"--teacher simulated --noise 0.7 --seed 3 --colours 5 --learner {learner}")
    assert first.count("rated") >= 2 and teach("--replay 1") == first.replace("game 1", "game 2")
    bag, values = rows("SELECT bag, bag_values FROM attempts ORDER BY id DESC")[0]
    assert rows("SELECT secret, won FROM games") == [(bag, 1)] * 2 and len(json.loads(values)) == 35


@pytest.mark.parametrize("learner", ["no_repeats", "original", "least_squares"])
def test_another_learner_can_finish_a_replayed_game(learner):
    teach("--teacher simulated")
    assert "Found at attempt" in teach(f"--replay 1 --learner {learner}")


def test_a_rating_that_the_log_refuses_can_be_given_again():
    log = Log(Path("teach.sqlite"))
    lesson, log.path = Lesson(LessonSettings(), 0, log), Path("gone/teach.sqlite")
    with pytest.raises(InputError, match="unable to open"):
        lesson.rate(0.3)
    log.path = Path("teach.sqlite")
    lesson.rate(0.3)
    assert rows("SELECT number FROM attempts WHERE rating < 3") == [(1,)]


def test_the_terminal_asks_again_and_keeps_what_was_rated():
    output = teach(
        "--teacher terminal --learner no_repeats --secret 'Blue, red,red'", "x\n7\nnan\n1,5\n"
    )
    assert output.count("not a number") == 3 and "Stopped after attempt 1" in output
    assert rows("SELECT secret, won, rating FROM games, attempts") == [("red red blue", 0, 1.5)]


def test_a_kill_loses_no_rating():
    command = [Path(sys.executable).with_name("rlyard"), "teach", "--teacher", "terminal"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        print("0.3", file=process.stdin, flush=True)
        next(line for line in process.stdout if "Attempt 2" in line)
        process.kill()
    assert rows("SELECT number, rating FROM attempts") == [(1, 0.3)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--secret red,rde,red", "did you mean red"),
        ("--secret red", "a bag has 3 pegs"),
        ("--colours 8 --pegs 8", "6,435 bags, and the limit is 1,000"),
        ("--learner clever", "--learner clever: should be"),
        ("--replay 4", "no such log"),
        ("--log notes.txt", "not a database"),
        ("--log theirs.db", "of another program"),
        ("--camera nothing.avi", "neither a camera's number nor a file"),
        ("--camera notes.txt", "gives no picture"),
        ("--camera 0 --analyser true", "should name {clip} and {csv}"),
    ],
)
def test_bad_input_is_named_and_harms_no_file(options, message):
    Path("notes.txt").write_text("mine")
    rows("CREATE TABLE games (x)", "theirs.db")
    with pytest.raises(InputError, match=message):
        teach(options)
    assert Path("notes.txt").read_text() == "mine"


@pytest.fixture
def screen(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-terminate"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        monkeypatch.setitem(os.environ, "DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


WINDOW_SESSION = """
from feedback.test_teach import drive_the_window
drive_the_window()
"""


def drive_the_window():
    from rlyard.families.feedback.teaching.window import Window

    log, settings = Log(Path("my log.sqlite")), LessonSettings()
    camera = Camera("a face.avi", "cp {clip} {csv}", log)
    begin = partial(Lesson, settings, log=log, on_rating=camera.capture)
    window = Window(Pegs(settings), 0, begin, "light", camera)
    window.secret[2].set("yellow")
    window.rate_button.invoke()  # nothing has started
    window.start_button.invoke()
    window.pause_button.invoke()
    stopped = window.lesson.seconds
    window.rate_button.invoke()
    window.update()
    assert not window.lesson.history and window.lesson.seconds == stopped
    window.pause_button.invoke()
    while not (lesson := window.lesson).won:
        window.slider.set(-1 + 4 * lesson.game.shared[lesson.attempt, lesson.secret] / 3)
        window.rate_button.invoke()
    assert len(window.history.get_children()) == len(lesson.history) and window.preview["image"]
    light = window.board["background"]
    window.dark.set(True)
    window.restyle()
    assert window.board["background"] != light
    window.reset_button.invoke()
    window.start_button.invoke()
    window.close()
    camera.close()


def test_the_window_with_a_video_as_its_camera(screen):
    cv2 = pytest.importorskip("cv2")
    video = cv2.VideoWriter("a face.avi", cv2.VideoWriter_fourcc(*"MJPG"), 20, (64, 48))
    for shade in range(0, 250, 25):
        video.write(np.full((48, 64, 3), shade, np.uint8))
    video.release()
    # In a process of its own, because Xlib ends any process whose screen goes away.
    tests = {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run([sys.executable, "-c", WINDOW_SESSION], env=os.environ | tests, check=True)

    games = rows("SELECT secret, won FROM games", "my log.sqlite")
    assert games == [("red red yellow", 1), ("red red yellow", 0)]
    rated = rows("SELECT clip, analysis FROM attempts WHERE rating < 3", "my log.sqlite")
    assert 1 <= len(rated) <= 3
    for clip, analysis in rated:
        assert cv2.VideoCapture(clip).read()[1].shape == (48, 64, 3) and Path(analysis).is_file()
