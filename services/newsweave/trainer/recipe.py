"""What the trainer needs to know of a model. Each module of `recipes` has one `RECIPE`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules

from newsweave.config.settings import Settings
from newsweave.registry.weights import Tensors
from newsweave.storage.database import Database
from newsweave.storage.transaction import Transaction
from newsweave.trainer import recipes


@dataclass(frozen=True)
class Candidate:
    """`passed` says that it beat the live model on data later than all it learned from."""

    tensors: Tensors
    scores: dict[str, float]
    passed: bool


@dataclass(frozen=True)
class Recipe:
    """`train` gets the live weights, or None for the built-in model, and returns None for want of data.

    It runs in a process of its own, so it must be a module's function and should import torch itself.
    `new_examples` counts what has arrived since a time. A run is due when `enough` have, or when any
    have and `retrain_hours` have passed. One that is not `scheduled` runs only on request.
    """

    name: str
    train: Callable[[Settings, Database, Tensors | None], Candidate | None]
    new_examples: Callable[[Transaction, float], int]
    enough: Callable[[Settings], int]
    scheduled: Callable[[Settings], bool] = lambda _: True


def all_recipes() -> dict[str, Recipe]:
    modules = iter_modules(recipes.__path__, f"{recipes.__name__}.")
    return {recipe.name: recipe for recipe in (import_module(module.name).RECIPE for module in modules)}
