"""The SQLite log. Every change is committed at once, so a kill loses nothing."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rlyard.contract import InputError

APPLICATION, FORMAT_VERSION = 0x726C7964, 1  # "rlyd"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS games (
    id INTEGER PRIMARY KEY, started TEXT DEFAULT CURRENT_TIMESTAMP, settings TEXT, secret TEXT,
    won INTEGER DEFAULT 0, seconds REAL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS attempts (
    id INTEGER PRIMARY KEY, game INTEGER REFERENCES games, number INTEGER, bag TEXT, rating REAL,
    seconds REAL, bag_values TEXT, clip TEXT, analysis TEXT, camera_error TEXT
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as database:
            application, version, tables = database.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if not tables:
                database.executescript(_SCHEMA)
            elif application != APPLICATION:
                raise InputError(f"{path}: is a database of another program; name another file")
            elif version > FORMAT_VERSION:
                raise InputError(f"{path}: log format {version} needs a newer rlyard")

    def add(self, table: str, **row: Any) -> int:
        marks = ", ".join("?" * len(row))
        with self._open() as database:
            query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
            return database.execute(query, [*row.values()]).lastrowid or 0

    def change(self, table: str, key: int, **row: Any) -> None:
        changes = ", ".join(f"{column} = ?" for column in row)
        with self._open() as database:
            database.execute(f"UPDATE {table} SET {changes} WHERE id = ?", [*row.values(), key])

    def game(self, key: int) -> tuple[dict[str, Any], str, list[tuple[str, float]]]:
        """Its settings, its secret, and each attempt's bag and rating."""
        with self._open() as database:
            found = database.execute("SELECT settings, secret FROM games WHERE id = ?", [key])
            if (row := found.fetchone()) is None:
                raise InputError(f"{self.path}: has no game {key}")
            query = "SELECT bag, rating FROM attempts WHERE game = ? ORDER BY number"
            return json.loads(row[0]), row[1], database.execute(query, [key]).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, because the camera's threads write too."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}") from error
