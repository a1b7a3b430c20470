"""Decides which operation each node stands for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rlyard.families.hls.files.labels import guesses, is_instruction, lines_of, plain_text
from rlyard.families.hls.files.source import OPERATION_ATTRIBUTES
from rlyard.families.hls.problem.library import Library, normal
from rlyard.families.hls.problem.spellings import spellings


class Found(NamedTuple):
    operation: str
    attribute: str  # that held it; "" for the node's id
    instructions: tuple[str, ...] = ()  # if the label holds several


class Finder:
    def __init__(self, library: Library, attribute: str | None) -> None:
        self.library, self.attribute = library, attribute
        self._known: dict[tuple[str, str], tuple[str | None, tuple[str, ...]]] = {}
        self._rivals: dict[tuple[str, str], str | None] = {}

    def find(self, key: Any, attributes: dict[str, str]) -> Found:
        """The first place that holds a known operation wins, since `type` may well say i32."""
        texts = {name: text.replace(r"\N", str(key)) for name, text in attributes.items()}
        if attributes.get("label") == r"\N":
            del texts["label"]
        if self.attribute in texts:
            places = [str(self.attribute)]
        elif "label" in texts and self.library.names(plain_text(texts["label"])):
            places = ["label"]
        else:
            places = [name for name in (*OPERATION_ATTRIBUTES, "label") if name in texts]
        if not places or places == ["type"]:
            texts[""], places = str(key), [*places, ""]
        for place in places:
            operation, instructions = self._read(texts[place], texts.get("shape", ""))
            if operation is not None:
                return Found(operation, place, instructions)
            if place == "opcode":  # which never holds anything else
                break
        place = "label" if places[0] == "type" and "label" in places else places[0]
        return Found(plain_text(texts[place]), place)

    def rival(self, text: str, shape: str, operation: str) -> str | None:
        """A second operation in a text, if it would need another kind of unit."""
        if (text, shape) not in self._rivals:
            self._rivals[text, shape] = next(self._others_in(text, shape, operation), None)
        return self._rivals[text, shape]

    def _others_in(self, text: str, shape: str, operation: str) -> Iterator[str]:
        if operation == plain_text(text):
            return
        usual = (self.library.class_of(operation), self.library.catch_all, None)
        for line in lines_of(text, shape):
            # MLIR lists an operation's values and attributes so.
            if not (line.startswith("%") or ("." in operation and ":" in line)):
                words = (guess.word for guess in guesses(line) if spellings(normal(guess.word)))
                yield from (word for word in words if self.library.class_of(word) not in usual)

    def operation_in(self, line: str) -> str | None:
        words = (word for word, is_sure in guesses(line) if is_sure or self._knows(word))
        return next(words, None)

    def _read(self, text: str, shape: str) -> tuple[str | None, tuple[str, ...]]:
        if (text, shape) not in self._known:
            self._known[text, shape] = self._search(text, shape)
        return self._known[text, shape]

    def _search(self, text: str, shape: str) -> tuple[str | None, tuple[str, ...]]:
        whole = plain_text(text)
        if self.library.names(whole):
            return whole, ()
        lines = lines_of(text, shape)
        if any(line.startswith("%") for line in lines) and (
            instructions := [line for line in lines if is_instruction(line)]
        ):
            return self.instruction(instructions[0]), tuple(instructions) * (len(instructions) > 1)
        unknown = None  # such as an operation of the user's own dialect, or else a name: x.addr
        for line in lines:
            if self.library.names(line):
                return line, ()
            if unknown and ":" in line:  # MLIR lists the operation's attributes so
                continue
            operation = self.operation_in(line)
            if operation and self._knows(operation):
                # A pattern may tell mul-a from mul-b, which are the same word here.
                return whole if self._keeps_whole(whole, operation) else operation, ()
            unknown = unknown or operation
        return unknown or (whole if self.library.entry_for(whole) else None), ()

    def instruction(self, line: str) -> str:
        if self.library.names(line):
            return line
        return self.operation_in(line) or line.split()[0]

    def _keeps_whole(self, whole: str, operation: str) -> bool:
        entry = self.library.entry_for(whole) if " " not in whole else None
        return entry is not None and entry != self.library.entry_for(operation)

    def _knows(self, word: str) -> bool:
        return bool(spellings(normal(word)) or self.library.entry_for(word))
