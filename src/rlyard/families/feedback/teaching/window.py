"""The Tk window, in which a person is the teacher."""

import time
import tkinter as tk
from collections.abc import Callable
from contextlib import suppress
from tkinter import messagebox, ttk
from typing import Any

from rlyard.contract import InputError
from rlyard.families.feedback.pegs import HIGHEST, LOWEST, NOTCH, Pegs
from rlyard.families.feedback.settings import COLOURS
from rlyard.families.feedback.teaching.camera import Camera
from rlyard.families.feedback.teaching.lesson import Lesson

THEMES = {  # background, text, controls, faint text
    "light": ("#fafafa", "#1d2125", "#e2e4e7", "#8a9098"),
    "dark": ("#202428", "#eceef0", "#3a4047", "#868d96"),
}
PAINTS = ("#d63b30", "#2e9e4f", "#2f6fdb", "#f2c80f", "#8e4fc2", "#f08a1d", "#27bfd0", "#8a5a36")
PEG, PREVIEW_WIDTH, TICK_MS = 64, 280, 100


class Window(tk.Tk):
    def __init__(
        self,
        game: Pegs,
        secret: int,
        begin: Callable[[int], Lesson],
        theme: str,
        camera: Camera | None,
    ) -> None:
        super().__init__(className="rlyard")
        self.title("rlyard teach")
        self.game, self.begin, self.camera = game, begin, camera
        self.lesson: Lesson | None = None
        self.dark, self._saved_at = tk.BooleanVar(self, theme == "dark"), 0.0
        page = ttk.Frame(self, padding=16)
        page.pack(fill="both", expand=True)
        self._add_controls(page, secret)
        self._add_game(page)
        self.bind("<Return>", lambda _: self.rate_button.invoke())
        self.protocol("WM_DELETE_WINDOW", self.close)
        self.restyle()
        self._tick()

    def start(self) -> None:
        self.lesson = self.begin(self.game.named(" ".join(box.get() for box in self.secret)))
        self.slider.focus_set()
        self._show()

    def pause(self) -> None:
        assert self.lesson
        self.lesson.pause(not self.lesson.paused)
        self._show()

    def reset(self) -> None:
        if self.lesson:
            self.lesson.pause()
        self.lesson = None
        self._show()

    def rate(self) -> None:
        assert self.lesson
        self.lesson.rate(round(float(self.slider.get()), 1))
        self._show()

    def close(self) -> None:
        try:
            self.reset()
        finally:
            self.after_cancel(self._ticking)
            self.destroy()

    def restyle(self) -> None:
        back, text, control, faint = THEMES["dark" if self.dark.get() else "light"]
        style = ttk.Style(self)
        style.theme_use("clam")
        style.configure(".", background=back, foreground=text, fieldbackground=back)
        style.configure(".", bordercolor=control, lightcolor=control, darkcolor=control)
        style.map(".", background=[], foreground=[("disabled", faint)])
        for kind in ("TButton", "TCombobox", "Heading"):
            style.configure(kind, background=control, arrowcolor=text)
            style.map(
                kind,
                background=[("disabled", back)],
                fieldbackground=[],
                foreground=[("disabled", faint)],
            )
        style.map("TCombobox", foreground=[("disabled", text)])  # the teacher rates against it
        style.map("TCheckbutton", background=[])
        style.configure("Treeview", background=back, fieldbackground=back, foreground=text)
        self.board.configure(background=back)
        self.slider.configure(bg=back, fg=text, troughcolor=control, activebackground=faint)
        self._show()

    def report_callback_exception(self, kind: Any, error: BaseException, trace: Any) -> None:
        """Such as a log on a full disk."""
        messagebox.showerror("rlyard teach", str(error), parent=self)

    def _add_controls(self, page: ttk.Frame, secret: int) -> None:
        row, buttons = _row(page), _row(page)
        ttk.Label(row, text="Secret").pack(side="left", padx=(0, 8))
        colours = COLOURS[: self.game.colours]
        self.secret = [ttk.Combobox(row, values=colours, width=7) for _ in range(self.game.pegs)]
        for box, colour in zip(self.secret, self.game.bags[secret], strict=True):
            box.current(colour)
            box.pack(side="left", padx=2)
        ttk.Checkbutton(row, text="Dark", variable=self.dark, command=self.restyle).pack(
            side="right"
        )
        self.start_button = ttk.Button(buttons, text="Start", command=self.start)
        self.pause_button = ttk.Button(buttons, text="Pause", command=self.pause)
        self.reset_button = ttk.Button(buttons, text="Reset", command=self.reset)
        for button in (self.start_button, self.pause_button, self.reset_button):
            button.pack(side="left", padx=(0, 6))
        self.clock = ttk.Label(buttons, font="TkHeadingFont")
        self.clock.pack(side="right", padx=(20, 0))

    def _add_game(self, page: ttk.Frame) -> None:
        self.board = tk.Canvas(
            page, width=PEG * self.game.pegs, height=PEG + 20, highlightthickness=0
        )
        self.board.pack(pady=8)
        self.message = ttk.Label(page)
        self.message.pack()
        row, below = _row(page), _row(page)
        self.rate_button = ttk.Button(row, text="Rate", command=self.rate)
        self.rate_button.pack(side="right", padx=(10, 0))
        self.slider = tk.Scale(
            row, from_=LOWEST, to=HIGHEST, resolution=NOTCH, tickinterval=1, orient="horizontal"
        )
        self.slider.configure(highlightthickness=0, length=360)
        self.slider.pack(fill="x")
        self.preview = ttk.Label(below)
        self.preview.pack(side="right", padx=(10 * bool(self.camera), 0))
        self.history = ttk.Treeview(below, columns=(0, 1, 2), show="headings", height=8)
        for column, (title, width) in enumerate([("Attempt", 90), ("Bag", 200), ("Rating", 70)]):
            self.history.heading(column, text=title)
            self.history.column(column, width=width, anchor="center")
        self.history.pack(fill="both", expand=True)

    def _show(self) -> None:
        lesson = self.lesson
        for widget, enabled in [
            (self.start_button, not lesson),
            (self.pause_button, lesson and not lesson.won),
            (self.reset_button, lesson),
            (self.rate_button, lesson and not lesson.paused),
        ]:
            widget.state(["!disabled" if enabled else "disabled"])
        for box in self.secret:
            box.configure(state="disabled" if lesson else "readonly")
        is_paused = lesson and lesson.paused and not lesson.won
        self.pause_button.configure(text="Resume" if is_paused else "Pause")
        self.board.delete("all")
        self.history.delete(*self.history.get_children())
        if not lesson:
            self.message.configure(text="Choose a secret, and press Start.")
            return
        asked = "Paused." if is_paused else "How near is this to your secret? Order does not count."
        self.message.configure(text="That is your secret." if lesson.won else asked)
        for place, colour in enumerate(self.game.bags[lesson.attempt]):
            left = place * PEG
            self.board.create_oval(
                left + 6, 6, left + PEG - 6, PEG - 6, fill=PAINTS[colour], width=0
            )
            self.board.create_text(
                left + PEG / 2, PEG + 8, text=COLOURS[colour], fill=self.slider["fg"]
            )
        for number, (bag, rating) in enumerate(lesson.history, start=1):
            self.history.insert("", 0, values=(number, self.game.name(bag), rating))

    def _tick(self) -> None:
        lesson = self.lesson
        minutes, seconds = divmod(int(lesson.seconds if lesson else 0), 60)
        count = len(lesson.history) + (not lesson.won) if lesson else 0
        self.clock.configure(text=f"Attempt {count}    {minutes}:{seconds:02}")
        if lesson and not lesson.paused and time.monotonic() > self._saved_at + 1:
            self._saved_at = time.monotonic()
            with suppress(InputError):  # the next rating reports a log that is still at fault
                lesson.pause(False)  # logs the time
        if self.camera:
            self._picture = tk.PhotoImage(master=self, data=self.camera.preview(PREVIEW_WIDTH))
            self.preview.configure(image=self._picture)
        self._ticking = self.after(TICK_MS, self._tick)


def _row(page: ttk.Frame) -> ttk.Frame:
    row = ttk.Frame(page)
    row.pack(fill="x", pady=5)
    return row
