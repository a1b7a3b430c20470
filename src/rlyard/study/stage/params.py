"""Reads params.yaml and turns its blocks into typed settings."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import YAMLError

from rlyard.contract import AgentSettings, InputError, MethodSettings, Settings, suggestion
from rlyard.study.stage.families import LoadedFamily, family_names, load_family
from rlyard.study.stage.fingerprint import shown
from rlyard.study.stage.layout import GENERATED, PARAMS, Layout

Model = TypeVar("Model", bound=BaseModel)
Block = dict[str, Any]
FILES = "files"  # the key that lists what a block's code reads

# Names become parts of paths and of commands.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=60)]
Folder = Annotated[str, StringConstraints(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]


class Splits(Settings):
    train: Block
    test: Block


class Axis(Settings):
    setting: str = Field(min_length=1)
    values: list[StrictInt | StrictFloat | StrictBool | Name] = Field(min_length=1)

    def by_label(self) -> dict[str, Any]:
        """Labels are spelt as DVC spells them in a command or a path."""
        return {
            str(value).lower() if isinstance(value, bool) else str(value): value
            for value in self.values
        }

    @model_validator(mode="after")
    def _values_differ(self) -> Self:
        if len(self.by_label()) < len(self.values):
            raise ValueError("a value is listed twice")
        return self


class Search(Settings):
    """A grid over two settings of each agent that is named."""

    agents: list[Name]
    seeds: list[Seed] = Field(min_length=1)
    rows: Axis
    columns: Axis
    curve: str
    better: Literal["lower", "higher"]

    @model_validator(mode="after")
    def _spans_a_grid(self) -> Self:
        if self.rows.setting == self.columns.setting:
            raise ValueError("rows and columns name the same setting")
        if {"kind", "init_from"} & {self.rows.setting, self.columns.setting}:
            raise ValueError("kind and init_from cannot be searched")
        if len({*self.agents}) < len(self.agents) or len({*self.seeds}) < len(self.seeds):
            raise ValueError("an agent or a seed is listed twice")
        return self

    def cells(self) -> list[tuple[str, str]]:
        return [(row, column) for row in self.rows.by_label() for column in self.columns.by_label()]


class Outline(Settings):
    """The part of a family's block that is the same for every family."""

    seeds: list[Seed] = Field(min_length=1)
    data: Splits
    train_folders: dict[Name, Folder]
    test_folders: dict[Name, Folder]
    agents: dict[Name, Block] = Field(min_length=1)
    baselines: dict[Name, Block] = Field(min_length=1)
    evaluation: Block
    search: Search | None = None

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        groups = {
            "seeds": [str(seed) for seed in self.seeds],
            "agents and baselines": [*self.agents, *self.baselines],
            "train_folders": [GENERATED, *self.train_folders],
            "test_folders": [GENERATED, "all", *self.test_folders],
        }
        for group, names in groups.items():
            folded = [name.casefold() for name in names]  # some file systems ignore case
            for position, name in enumerate(folded):
                if name in folded[:position]:
                    raise ValueError(f"in {group}, {names[position]} is taken already")
        return self

    def folders(self, split: str) -> dict[str, str]:
        return self.train_folders if split == "train" else self.test_folders


@dataclass(frozen=True)
class FamilyParams:
    """One family's block. Parts are typed on demand, so a stage imports only what it runs."""

    family: LoadedFamily
    outline: Outline

    def data(self, split: str) -> Any:
        model, block = self.family.description.data, getattr(self.outline.data, split)
        return _typed_with_files(model, block, f"{self.family.name}.data.{split}")

    def folders(self, split: str) -> dict[str, Path]:
        """Where the split's instances lie: the generated ones, then each named folder's."""
        layout = Layout(self.family.name)
        return {
            name: layout.data(split, name) for name in [GENERATED, *self.outline.folders(split)]
        }

    def evaluation(self) -> Any:
        model = self.family.description.evaluation
        return typed(model, self.outline.evaluation, f"{self.family.name}.evaluation")

    def module_name(self, group: str, name: str) -> str:
        """The module of an entry under `agents` or `baselines`."""
        kinds = self.family.kinds(group)
        kind = getattr(self.outline, group)[name].get("kind")
        key = f"{self.family.name}.{group}.{name}.kind"
        if kind is None:
            raise param_error(key, f"is missing; choose from {', '.join(kinds)}")
        if not isinstance(kind, str) or kind not in kinds:
            raise param_error(key, f"{kind!r} is unknown; {suggestion(str(kind), kinds)}")
        return kinds[kind]

    def method(self, group: str, name: str) -> tuple[ModuleType, Any]:
        """The module and the settings of an entry under `agents` or `baselines`."""
        module, block = self._module(group, name), getattr(self.outline, group)[name]
        key = f"{self.family.name}.{group}.{name}"
        return module, _typed_with_files(module.Settings, block, key)

    def cell(self, agent: str, row: str, column: str) -> tuple[ModuleType, Any]:
        """An agent with the settings of one cell of the search."""
        search, block = self.outline.search, deepcopy(self.outline.agents[agent])
        key = f"{self.family.name}.search"
        if not search or (row, column) not in search.cells():
            raise param_error(key, "changed during the run; run the pipeline again")
        for changes in _per_task(block):  # they would undo the cell's values
            for axis in (search.rows, search.columns):
                changes.pop(axis.setting, None)
        for axis, label in [(search.rows, row), (search.columns, column)]:
            inner, (*parents, last) = block, axis.setting.split(".")
            for parent in parents:
                inner = inner.setdefault(parent, {})
                if not isinstance(inner, dict):
                    raise param_error(key, f"{parent} of {agent} is not a block of settings")
            inner[last] = axis.by_label()[label]
        module, key = self._module("agents", agent), f"{key}, in the cell {row},{column}: {agent}"
        return module, _typed_with_files(module.Settings, block, key)

    def _module(self, group: str, name: str) -> ModuleType:
        module = self.family.module(self.module_name(group, name))
        parent = AgentSettings if group == "agents" else MethodSettings
        model, file = getattr(module, "Settings", None), shown(Path(str(module.__file__)))
        if not (isinstance(model, type) and issubclass(model, parent)):
            raise InputError(f"{file}: needs `class Settings({parent.__name__})`")
        if group == "agents" and not hasattr(module, "train"):
            raise InputError(f"{file}: needs `def train(settings, job)`")
        return module


def _typed_with_files(model: type[Model], block: Block, key: str) -> Model:
    """`files` is for the study, which tracks them. Settings get it only if they ask."""
    kept = {name: v for name, v in block.items() if name != FILES or FILES in model.model_fields}
    return typed(model, kept, key)


def _per_task(agent: Block) -> list[Block]:
    overrides = agent.get("overrides")
    blocks = overrides.values() if isinstance(overrides, dict) else ()
    return [block for block in blocks if isinstance(block, dict)]


class _Constructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError, OverflowError) as error:  # such as a date in a 13th month
            problem = f"cannot read {node.value}: {error}; put it in quotes if it is text"
            raise ConstructorError(None, None, problem, node.start_mark) from None


@lru_cache(1)
def _parse(content: bytes) -> Any:
    yaml = YAML(typ="safe")
    yaml.Constructor = _Constructor
    return yaml.load(content)


def read_params(path: Path = PARAMS) -> Block:
    """Uses DVC's YAML parser, so that both see the same values."""
    try:
        params = deepcopy(_parse(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; is this folder a study?") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{place}: {getattr(error, 'problem', error)}") from error
    if params in (None, {}):
        cure = "add a block for one, or start one with `rlyard new family NAME`"
        raise InputError(f"{path}: names no family yet; {cure}")
    if not isinstance(params, dict):
        raise InputError(f"{path}: expected one block for each family")
    return params


def family_params(params: Block, name: str) -> FamilyParams:
    if name not in family_names():
        raise param_error(name, f"no such family; {suggestion(str(name), family_names())}")
    if name not in params:
        raise param_error(name, f"is missing, but workflow/{name}/dvc.yaml needs it")
    return FamilyParams(load_family(name), typed(Outline, params[name], name))


def typed(model: type[Model], block: Any, key: str) -> Model:
    try:
        return model.model_validate(block)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing. The misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        path = [str(part) for part in fault["loc"] if part != "[key]"]
        raise param_error(".".join([key, *path]), _cause(model, fault)) from None


def param_error(key: str, cause: str) -> InputError:
    return InputError(f"{PARAMS}: {key}: {cause}")


def _cause(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    match fault["type"]:
        case "extra_forbidden":
            *parents, unknown = fault["loc"]
            return f"unknown key; {suggestion(str(unknown), _keys_under(model, parents))}"
        case "missing":
            return "is missing"
        case "string_pattern_mismatch":
            return "a name starts with a letter, and has only letters, digits, _ and -"
        case "dict_type" | "model_type":
            return f"should be a block of `key: value` lines, or {{}} (got {fault['input']!r})"
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    shown = "" if isinstance(fault["input"], dict) else f" (got {fault['input']!r})"
    return message[0].lower() + message[1:] + shown


def _keys_under(model: type[BaseModel], path: list[Any]) -> list[str]:
    for part in path:
        if part in model.model_fields:
            annotation = model.model_fields[part].annotation
            for inner in (annotation, *get_args(annotation)):
                if isinstance(inner, type) and issubclass(inner, BaseModel):
                    model = inner
    return list(model.model_fields)
