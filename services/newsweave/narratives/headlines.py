"""The job that gives a wanted narrative a headline for its interest group."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from newsweave.config.settings import Settings
from newsweave.fusion.assembly import with_headline
from newsweave.fusion.checking import Checker
from newsweave.fusion.current import Current, current_narratives, references_now
from newsweave.fusion.generator.audience import load_audience
from newsweave.fusion.headlines.choosing import Headliner, may_retitle
from newsweave.fusion.headlines.interests import favourite, outdoes_title, subjects
from newsweave.fusion.plan import is_plain_report, plan
from newsweave.fusion.titles import headline
from newsweave.models.headlines.proposer import HEADLINES, Assignment, Proposer, load_background_proposer
from newsweave.narratives.generation import is_worth_generating
from newsweave.narratives.revisions import Cause, save
from newsweave.narratives.stops import Stops
from newsweave.registry.deployment import BUILT_IN, load_deployment
from newsweave.registry.serving import Served
from newsweave.registry.weights import Tensors
from newsweave.runtime.jobs import Job, Kind, charge
from newsweave.runtime.service import Context
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction


def is_worth_retitling(current: Current, stops: Stops, settings: Settings) -> bool:
    """A title stands unless there is another subject to tell of."""
    return (
        settings.personal_headlines
        and not current.headline_tried
        and is_plain_report(plan(current.references))
        and may_retitle(current.references[0].for_readers, settings)
        and (not _has_title(current) or len(subjects(_told(current))) > 1)
        and not stops.cover(current.references)
    )


class Retitler:
    """Loads the headline model only when a narrative needs it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._served = Served[Proposer | None](
            context.settings, context.database, HEADLINES, self._load, None
        )
        self._untrained = cache(lambda: self._load(None))

    def retitle(self, tx: Transaction, job: Job, checker: Checker) -> None:
        """Holds no lock while the models run. Asked again at each showing, until a reader is known."""
        if (before := self._pending(tx, job)) is None:
            return
        audience = load_audience(tx, self._context.catalog, job.subject)
        interests = audience.topics(before.references[0]) if audience else []
        if _has_title(before) and not interests:
            return
        written = self._write(tx, before, interests, checker)
        tx.lock(narratives.name)
        after = self._pending(tx, job)
        if after is None or after.narrative.revision != before.narrative.revision:
            return
        if written:
            narrative = after.narrative.model_copy(update={"revision": after.narrative.revision + 1})
            retitled = replace(after, narrative=with_headline(narrative, *written), headline_tried=True)
            save(tx, self._context.catalog, retitled, Cause("It got a headline for its readers."))
        else:
            tx.execute(narratives.update().where(narratives.c.id == job.subject).values(headline_tried=True))

    def _pending(self, tx: Transaction, job: Job) -> Current | None:
        """The LLM goes first, since a new text would lose its headline."""
        current = current_narratives(tx, references_now(self._context.catalog, {job.subject})).get(
            job.subject
        )
        stops, settings = Stops(tx), self._context.settings
        if not current or not current.is_stored or is_worth_generating(current, stops, settings):
            return None
        return current if is_worth_retitling(current, stops, settings) else None

    def _write(
        self, tx: Transaction, current: Current, interests: Sequence[str], checker: Checker
    ) -> tuple[str, str] | None:
        """The headline, and the name of the model that wrote it."""
        encode, told = self._context.encoder.encode, _told(current)

        def is_wanted(text: str | None) -> bool:
            title = current.narrative.headline
            return not _has_title(current) or bool(text and outdoes_title(text, title, interests, encode))

        if not is_wanted(favourite(subjects(told), interests, encode)):
            return None
        proposer = self._proposer(tx, current.narrative.id)
        headliner = Headliner(proposer, encode, checker)
        [line] = headliner.write([Assignment(" ".join(told), tuple(interests))])
        with self._context.database.transaction() as billing:
            charge(billing, Kind.HEADLINE)
        return (line, proposer.name) if line and is_wanted(line) else None

    def _proposer(self, tx: Transaction, narrative_id: str) -> Proposer:
        if (trained := self._served.get(tx, narrative_id)[1]) is None:
            return self._untrained()
        if BUILT_IN not in load_deployment(tx, HEADLINES, self._context.settings.encoder_model).versions:
            self._untrained.cache_clear()  # Which ends its process.
        return trained

    def _load(self, trained: Tensors | None) -> Proposer:
        return load_background_proposer(trained, self._context.settings)


def _has_title(current: Current) -> bool:
    focal = current.references[0]
    return bool(focal.article.title) or current.narrative.headline != headline(focal)


def _told(current: Current) -> list[str]:
    """The focal article's own words for what the narrative tells of it."""
    focal = current.references[0]
    own = (each for each in current.narrative.sentences if each.sources[0] == focal.id)
    return [line for each in own for line in each.passages.get(focal.id, each.text).splitlines()]
