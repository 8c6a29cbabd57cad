"""The entry point. Importing a module of `commands` registers its commands."""

from importlib import import_module
from pkgutil import iter_modules

from newsweave.cli import commands
from newsweave.cli.app import app

for module in iter_modules(commands.__path__, f"{commands.__name__}."):
    import_module(module.name)

__all__ = ["app"]
