"""All that one request's scores depend on, besides the articles."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.scoring.activity import Activity
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.features import Evidence, gather_evidence
from newsweave.scoring.model import Model
from newsweave.scoring.past import Past
from newsweave.storage.catalog import Lookup
from newsweave.storage.readers import Reader
from newsweave.storage.roster import Roster


@dataclass(frozen=True)
class Situation:
    now: float
    lookup: Lookup
    activity: Activity
    crowd: Crowd
    reader: Reader
    past: Past
    version: int
    model: Model

    def evidence(self, roster: Roster, article_ids: Sequence[str]) -> Evidence:
        return gather_evidence(self.now, self.activity, self.crowd, self.past, article_ids, roster)
