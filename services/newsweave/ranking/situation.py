"""All that one request's scores depend on, besides the articles."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from newsweave.scoring.activity import Activity
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.features import Evidence, gather_evidence
from newsweave.scoring.model import BuiltIn, Model
from newsweave.scoring.past import Past
from newsweave.storage.editorial_rules import Rules
from newsweave.storage.lookup import Lookup
from newsweave.storage.readers import Reader
from newsweave.storage.roster import Roster


@dataclass(frozen=True)
class Situation:
    now: float
    lookup: Lookup
    rules: Rules
    activity: Activity
    crowd: Crowd
    reader: Reader
    past: Past
    languages: frozenset[str]
    version: int
    model: Model

    def roster(self) -> AbstractContextManager[Roster]:
        """No older than the request. Others wait for it, so hold it for no query and no work on text."""
        return self.lookup.own_index.roster(self.lookup.tx, {})

    def evidence(self, article_ids: Sequence[str]) -> Evidence:
        known = self.now, self.activity, self.crowd, self.past
        with self.roster() as roster:
            return gather_evidence(*known, article_ids, roster, in_full=not isinstance(self.model, BuiltIn))
