"""The optional camera: a preview, a clip around each rating, and the user's analyser on it."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rlyard.contract import InputError
from rlyard.families.feedback.teaching.log import Log
from rlyard.files.output import drafting

SECONDS_BEFORE, SECONDS_AFTER, ANALYSER_SECONDS = 2.0, 1.0, 600
USUAL_RATE = 25.0  # frames a second, for a source that does not say


class Camera:
    def __init__(self, source: str, analyser: str | None, log: Log) -> None:
        """`source` is a camera's number or a video file, which is played in a loop."""
        self._analyser, self._log = _command(analyser), log
        self._cv2, self._is_file = _opencv(), not source.isdecimal()
        if self._is_file and not Path(source).is_file():
            raise InputError(f"--camera {source}: is neither a camera's number nor a file")
        self._video = self._cv2.VideoCapture(
            str(Path(source).absolute()) if self._is_file else int(source)
        )
        has_frame, self.frame = self._video.read()
        if not has_frame:
            raise InputError(f"--camera {source}: gives no picture")
        rate = self._video.get(self._cv2.CAP_PROP_FPS)
        self._rate = rate if 1 <= rate <= 240 else USUAL_RATE
        self._recent = deque([self.frame], round((SECONDS_BEFORE + SECONDS_AFTER) * self._rate))
        self._closing, self._clips = threading.Event(), list[threading.Thread]()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def preview(self, width: int) -> bytes:
        """The latest frame, as PPM."""
        frame = self.frame
        size = (width, max(1, width * frame.shape[0] // frame.shape[1]))
        return self._cv2.imencode(".ppm", self._cv2.resize(frame, size))[1].tobytes()

    def capture(self, attempt: int) -> None:
        self._clips.append(threading.Thread(target=self._keep_clip, args=[attempt]))
        self._clips[-1].start()

    def close(self) -> None:
        """Waits for the clips and their analyses."""
        self._closing.set()
        for thread in [self._reader, *self._clips]:
            thread.join()
        self._video.release()

    def _read(self) -> None:
        while not self._closing.wait(self._is_file / self._rate):
            has_frame, frame = self._video.read()
            if has_frame:
                self.frame = frame
                self._recent.append(frame)
            elif not self._video.set(self._cv2.CAP_PROP_POS_FRAMES, 0):
                time.sleep(1 / self._rate)

    def _keep_clip(self, attempt: int) -> None:
        """The log holds paths from its own folder, so the two can be moved together."""
        self._closing.wait(SECONDS_AFTER)
        home = self._log.path.absolute().parent
        # A log may be renamed and another begun, whose attempts have the same numbers.
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-attempt-{attempt}.avi"
        clip = home / f"{self._log.path.stem}-clips" / name
        try:
            self._write(clip, self._recent.copy())
            self._log.change("attempts", attempt, clip=str(clip.relative_to(home)))
            if self._analyser:
                table = self._analyse(clip)
                self._log.change("attempts", attempt, analysis=str(table.relative_to(home)))
        except (OSError, subprocess.TimeoutExpired) as error:
            self._log.change("attempts", attempt, camera_error=str(error))
            print(f"rlyard: {clip.name}: {error}", file=sys.stderr)

    def _write(self, clip: Path, frames: deque[Any]) -> None:
        clip.parent.mkdir(exist_ok=True)
        codec, size = self._cv2.VideoWriter_fourcc(*"MJPG"), frames[0].shape[1::-1]
        with drafting(clip) as draft:
            writer = self._cv2.VideoWriter(str(draft), codec, self._rate, size)
            for frame in frames:
                writer.write(frame)
            writer.release()
            if self._frames_in(draft) < len(frames):  # OpenCV is silent about a full disk
                raise OSError(errno.EIO, "the clip cannot be written")

    def _frames_in(self, clip: Path) -> int:
        reader = self._cv2.VideoCapture(str(clip))
        count = sum(iter(reader.grab, False))
        reader.release()
        return count

    def _analyse(self, clip: Path) -> Path:
        table = clip.with_suffix(".csv")
        table.unlink(missing_ok=True)
        words = [
            w.replace("{clip}", str(clip)).replace("{csv}", str(table)) for w in self._analyser
        ]
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, timeout=ANALYSER_SECONDS
        )
        if done.returncode or not table.is_file():
            said = done.stderr.decode(errors="replace").strip()[-300:] or "it wrote no CSV"
            raise OSError(f"the analyser ended with code {done.returncode}: {said}")
        return table


def _command(analyser: str | None) -> list[str]:
    """No shell sees it, so a path with spaces or quotes stays one word."""
    if analyser is None:
        return []
    try:
        words = shlex.split(analyser)
    except ValueError as error:
        raise InputError(f"--analyser: {error}") from None
    if "{clip}" not in analyser or "{csv}" not in analyser:
        raise InputError("--analyser: should name {clip} and {csv}, as in 'faces {clip} -o {csv}'")
    if not shutil.which(words[0]):
        raise InputError(f"--analyser: {words[0]} is no program that can be run")
    return words


def _opencv() -> Any:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        import cv2
    except ImportError:
        raise InputError(
            "--camera needs an extra: in the checkout, pip install '.[camera]'"
        ) from None
    return cv2
