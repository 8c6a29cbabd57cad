from collections.abc import Callable, Collection
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN
from newsweave.api.problems import Refusal
from newsweave.config.durations import HOUR
from newsweave.registry.deployment import RANKER
from newsweave.runtime.service import Context
from newsweave.schemas.fields import WHOLE, instant
from newsweave.storage.tables.profiles import model_outcomes
from newsweave.storage.tables.trainer import model_versions, training_runs
from newsweave.storage.transaction import Transaction
from newsweave.trainer.releases import Impossible, Releases
from newsweave.trainer.runs import request_run

Number = Annotated[int, Field(ge=0, lt=2**31, description="Version 0 is the built-in model."), WHOLE]


class Choice(BaseModel):
    version: Number


class Challenger(Choice):
    percent: Annotated[int, Field(ge=1, le=100, description="The share of readers that it serves."), WHOLE]


class Version(BaseModel):
    version: int
    status: Literal["live", "challenger", "passed", "refused"]
    created_at: datetime
    encoder: str
    scores: dict[str, float]


class Run(BaseModel):
    time: datetime
    outcome: str


class Model(BaseModel):
    name: str
    live: Number
    challenger: Challenger | None
    last_run: Run | None
    versions: list[Version] = Field(description="Newest first.")


class Models(BaseModel):
    items: list[Model]


class Outcome(BaseModel):
    version: int
    hour: datetime
    impressions: int
    clicks: int
    click_rate: float | None


class Outcomes(BaseModel):
    items: list[Outcome] = Field(description="Oldest first.")


def routes(context: Context, names: Collection[str]) -> APIRouter:
    router = APIRouter(prefix="/v1/models", tags=["models"], dependencies=[ADMIN])
    database = context.database

    def change(name: str, apply: Callable[[Releases, Transaction], object]) -> Model:
        if name not in names:
            raise Refusal(404, f"No such model. There are: {', '.join(names)}")
        releases = Releases(context.settings, database, name)
        try:
            with database.transaction() as tx:
                apply(releases, tx)
                return _describe(tx, releases)
        except Impossible as error:
            raise Refusal(409, str(error)) from None

    @router.get("")
    def list_models() -> Models:
        with database.transaction() as tx:
            return Models(items=[_describe(tx, Releases(context.settings, database, name)) for name in names])

    @router.get(f"/{RANKER}/outcomes")
    def outcomes(hours: Annotated[int, Query(ge=1, le=24 * 90)] = 48) -> Outcomes:
        """Impressions and clicks by version and hour, of the events that carry a `request_id`."""
        each = model_outcomes.c
        query = select(each.hour, each.version, func.sum(each.impressions), func.sum(each.clicks))
        with database.transaction() as tx:
            recent = query.where(each.hour > tx.now // HOUR - hours)
            rows = tx.rows(recent.group_by(each.hour, each.version).order_by(each.hour, each.version))
        return Outcomes(
            items=[
                Outcome(
                    version=version,
                    hour=instant(hour * HOUR),
                    impressions=impressions,
                    clicks=clicks,
                    click_rate=clicks / impressions if impressions else None,
                )
                for hour, version, impressions, clicks in rows
            ]
        )

    @router.post("/{name}/train")
    def train(name: str) -> Model:
        """Starts a run within seconds, whether or not one is due. `last_run` tells its outcome."""
        return change(name, lambda _, tx: request_run(tx, name))

    @router.post("/{name}/promote")
    def promote(name: str, choice: Choice) -> Model:
        """Makes any stored version live."""
        return change(name, lambda releases, tx: releases.promote(tx, choice.version))

    @router.post("/{name}/rollback")
    def roll_back(name: str) -> Model:
        """Goes back to the version that the live one replaced."""
        return change(name, Releases.roll_back)

    @router.put("/{name}/challenger")
    def start_trial(name: str, trial: Challenger) -> Model:
        """Sends a stable share of readers to another version."""
        return change(name, lambda releases, tx: releases.challenge(tx, trial.version, trial.percent))

    @router.delete("/{name}/challenger")
    def end_trial(name: str) -> Model:
        return change(name, lambda releases, tx: releases.challenge(tx, 0, 0))

    return router


def _describe(tx: Transaction, releases: Releases) -> Model:
    now, each = releases.deployment(tx), model_versions.c
    serving = dict.fromkeys(now.versions, "challenger") | {now.live: "live"}
    columns = select(each.version, each.passed, each.created_at, each.encoder, each.scores)
    runs = tx.rows(select(training_runs).filter_by(name=releases.name))
    return Model(
        name=releases.name,
        live=now.live,
        challenger=Challenger(version=now.challenger, percent=now.percent) if now.percent else None,
        last_run=Run(time=instant(runs[0].time), outcome=runs[0].outcome) if runs else None,
        versions=[
            Version(
                version=row.version,
                status=serving.get(row.version, "passed" if row.passed else "refused"),
                created_at=instant(row.created_at),
                encoder=row.encoder,
                scores=row.scores,
            )
            for row in tx.rows(columns.filter_by(name=releases.name).order_by(each.version.desc()))
        ],
    )
