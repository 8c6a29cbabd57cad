"""An nginx configuration that puts every service behind one address.

An Ingress routes by prefix alone, and one prefix such as /v1/readers has several owners.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from fastapi.routing import iter_route_contexts
from jinja2 import StrictUndefined, Template

from newsweave.cli.backends import open_cluster
from newsweave.cli.services import RELAY, SERVICES, build_services
from newsweave.config.backends import HOST_AND_PORT
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings


def write_gateway_config(settings: Settings, listen: str, upstreams: Sequence[str], folder: Path) -> None:
    """Each upstream is SERVICE=HOST:PORT. A service that has none is looked for under its own name."""
    addresses: dict[str, list[str]] = {}
    for upstream in upstreams:
        name, _, address = upstream.partition("=")
        if name not in (*SERVICES, RELAY) or not HOST_AND_PORT.fullmatch(address):
            raise SetupError(f"Write --upstream as SERVICE=HOST:PORT, not {upstream!r}.")
        addresses.setdefault(name, []).append(address)
    if not HOST_AND_PORT.fullmatch(listen):
        raise SetupError(f"Write --listen as HOST:PORT, not {listen!r}.")
    with open_cluster(settings) as context:
        routes = [
            (name, "|".join(sorted(route.methods or ())), _pattern(route.path_regex))
            for name, service in build_services(context).items()
            for route in iter_route_contexts(service.routes.routes)
        ]
    owners = dict.fromkeys([*(name for name, _, _ in routes), RELAY])
    template = Path(__file__).with_name("gateway.conf.jinja").read_text()
    config = Template(template, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True).render(
        listen=listen,
        folder=folder.absolute(),
        routes=routes,
        upstreams={name: addresses.get(name, [f"{name}:8000"]) for name in owners},
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nginx.conf").write_text(config)


def _pattern(path: re.Pattern[str]) -> str:
    """Without names, which nginx would turn into variables, and without the anchor at the start."""
    return re.sub(r"\(\?P<\w+>", "(?:", path.pattern).removeprefix("^")
