"""One service of a cluster, as its own process."""

import logging
import signal
import sys
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import JSONResponse

from newsweave.api import operations
from newsweave.api.app import create_app
from newsweave.api.overload import admission
from newsweave.api.problems import problem
from newsweave.cli.backends import open_cluster, patiently
from newsweave.cli.relay import build_relay
from newsweave.cli.services import RELAY, SERVICES, build_service, build_services
from newsweave.cli.serving import Server, address, bind, end_process
from newsweave.config.errors import SetupError, Unavailable, Unstorable
from newsweave.config.settings import Settings
from newsweave.runtime.backlog import stored_backlogs
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.runner import KafkaRunner
from newsweave.runtime.llm_status import reporting
from newsweave.runtime.logs import log_as_json
from newsweave.runtime.loops import chore_task, start_task
from newsweave.runtime.service import Context, Service
from newsweave.runtime.worker import build_worker
from newsweave.storage.leadership import Leadership
from newsweave.storage.schema import check_format

log = logging.getLogger(__name__)


def run_replica(name: str, settings: Settings, runner_name: str) -> None:
    """Runs until SIGINT or SIGTERM, drains, and then ends the process."""
    if name not in (*SERVICES, RELAY):
        raise SetupError(f"There is no service {name!r}. Choose from {', '.join((*SERVICES, RELAY))}.")
    broker, runner_class = Broker(settings), _runner_class(runner_name)
    log_as_json(name, settings.log_level)
    # A container's first process ignores a signal that has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with bind(settings) as listener, open_cluster(settings) as context:
        database, stopping = context.database, context.stopping
        patiently(name, partial(check_format, database))
        leadership = Leadership(database.engine, name)
        service = (
            build_relay(context, broker, leadership.leads) if name == RELAY else build_service(name, context)
        )
        patiently(name, service.prepare)

        runner = runner_class(database, broker, service.consumers, stopping)
        runner.start()
        for task in (*service.tasks, *(chore_task(chore, database) for chore in service.chores)):
            start_task(task, stopping, leadership.leads)
        worker = build_worker(settings, database, service.jobs)
        if service.jobs and settings.llm_enabled:
            worker.start(stopping)
            start_task(reporting(database, lambda: worker.state), stopping)

        app = _app(name, service, context)
        listener.listen()
        log.info("Serving %s", address(settings, listener))
        Server(app, stopping, settings.database_pool_size).run([listener])
        runner.stop()
        with suppress(Unavailable):
            worker.release()
        log.info("Stopped.")
    end_process()


def _runner_class(name: str) -> type[KafkaRunner]:
    if name != "faust":
        return KafkaRunner
    try:
        from newsweave.runtime.kafka.faust_runner import FaustRunner
    except ModuleNotFoundError:
        raise SetupError(
            'The Faust runner is an extra. Install it from a clone with: pip install ".[faust]"'
        ) from None
    return FaustRunner


def _app(name: str, service: Service, context: Context) -> FastAPI:
    settings, router = context.settings, APIRouter()
    guards = [admission(settings, partial(stored_backlogs, context.database))] if name == "ingest" else []
    router.include_router(service.routes, dependencies=guards)
    probes = operations.probes(lambda: not context.stopping.is_set())
    app = create_app(settings, [router, probes])
    if name == RELAY:
        # The gateway sends /docs here, so this one describes every service.
        whole = create_app(
            settings, [*(each.routes for each in build_services(context).values()), router, probes]
        )
        app.openapi = whole.openapi  # type: ignore[method-assign]

    @app.exception_handler(Unstorable)
    async def unstorable(_request: Request, error: Unstorable) -> JSONResponse:
        return problem(422, str(error))

    return app
