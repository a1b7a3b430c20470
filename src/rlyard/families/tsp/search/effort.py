"""How much work a search may still do."""

import math
import time


class Effort:
    """Work is counted in kicks. Without a deadline, nothing here depends on the clock."""

    def __init__(self, kicks: float, deadline: float = math.inf) -> None:
        self.spent = 0.0
        self.kicks, self._deadline = kicks, deadline
        self._began = self._now = time.monotonic()

    def has_time(self) -> bool:
        if self._now < self._deadline:
            self._now = time.monotonic()
        return self._now < self._deadline

    def remains(self) -> bool:
        return self.kicks - self.spent >= 1 and self.has_time()

    def start_pacing(self) -> None:
        """Leaves the preparation so far out of the pace."""
        self._began = self._now

    def left(self) -> float:
        """The kicks that are left, or that fit before the deadline at the pace so far."""
        if not self.has_time():
            return 0.0
        if self._deadline == math.inf or not self.spent or self._now == self._began:
            return self.kicks - self.spent
        pace = self.spent / (self._now - self._began)
        return min(self.kicks - self.spent, pace * (self._deadline - self._now))
