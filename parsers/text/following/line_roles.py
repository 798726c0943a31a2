"""What a kind of line measures, going by its names alone."""

from functools import lru_cache

from runtop.model.kinds import Role
from runtop.model.roles import role_of
from runtop.model.words import vocabulary
from runtop.parsers.text.template import Field, Template

EXPLORATION = vocabulary("eps epsilon ε")


@lru_cache(maxsize=1024)
def roles_in(template: Template) -> frozenset[Role]:
    return frozenset(role for field in template.fields if (role := role_of(field.name, field.unit)))


@lru_cache(maxsize=1024)
def fields_with(template: Template, *roles: Role) -> tuple[Field, ...]:
    return tuple(field for field in template.fields if role_of(field.name, field.unit) in roles)


def has_an_objective(template: Template) -> bool:
    return bool(fields_with(template, "loss", "reward"))


def has_only_scores(template: Template) -> bool:
    """Several such lines in an epoch are about several models or data sets, and not several steps."""
    return "accuracy" in roles_in(template) and not has_an_objective(template)


def has_an_exploration_rate(template: Template) -> bool:
    return any(field.name.lower() in EXPLORATION for field in template.fields)
