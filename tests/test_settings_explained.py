"""Each setting is explained where it is defined, beside its default."""

import ast
import inspect
from itertools import pairwise

import pytest

from rlyard.contract import Settings
from rlyard.study.stage.families import family_names, load_family


def models_under(model):
    yield from (parent for parent in model.__mro__ if issubclass(parent, Settings))
    for field in model.model_fields.values():
        pending = [field.annotation]
        while pending:
            kind = pending.pop()
            pending += getattr(kind, "__args__", ())
            if inspect.isclass(kind) and issubclass(kind, Settings):
                yield from models_under(kind)


def explained(model):
    body = ast.parse(inspect.getsource(model)).body[0].body
    return {
        field.target.id
        for field, following in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }


@pytest.mark.parametrize("name", family_names())
def test_every_setting_has_a_docstring(name):
    family = load_family(name)
    description = family.description
    methods = [*description.agents.values(), *description.baselines.values()]
    roots = [
        description.data,
        description.evaluation,
        *(family.module(m).Settings for m in methods),
    ]
    missing = set()
    for model in {model for root in roots for model in models_under(root)}:
        parents = [parent for parent in model.__mro__ if issubclass(parent, Settings)]
        known = set().union(*map(explained, parents))
        missing |= {f"{model.__module__}.{key}" for key in model.model_fields if key not in known}
    assert not missing, "\n".join(sorted(missing))
