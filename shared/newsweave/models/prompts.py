"""A prompt is a Jinja template whose messages each begin with a line such as `### user`."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsweave.models.llm import Message
from newsweave.schemas.fields import digest

# Chat models' control tokens are spelled with these brackets.
_HARMLESS = str.maketrans("<>[]", "‹›()")


def _as_text(value: object) -> str:
    """One line with no control tokens, so that an article can neither end its message nor start one."""
    return " ".join(str(value).translate(_HARMLESS).split()).lstrip("# ")


@cache
def _templates(package: str) -> Environment:
    loader = PackageLoader(package, "prompts")
    return Environment(loader=loader, undefined=StrictUndefined, finalize=_as_text, trim_blocks=True)


@cache
def prompt_version(package: str, name: str) -> str:
    """Follows the template's text."""
    return digest(files(package).joinpath("prompts", f"{name}.jinja").read_text("utf-8"), size=4)


def render_prompt(package: str, name: str, **values: Any) -> list[Message]:
    text = _templates(package).get_template(f"{name}.jinja").render(values)
    parts: list[Any] = re.split(r"^### (system|user|assistant)\n", text, flags=re.MULTILINE)[1:]
    return [
        Message(role=role, content=body.strip()) for role, body in zip(parts[::2], parts[1::2], strict=True)
    ]
