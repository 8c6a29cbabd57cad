"""`newsweave up`, with the rankers that /v1/rank is compared with as further routes.

They run the trainer's torch modules on the same weights and the same features. /plain/rank reads the
articles from the tables for each request, and /torch/rank takes them from the roster.
"""

from collections.abc import Sequence

import numpy as np
import torch
from fastapi import APIRouter

from newsweave.api.access import Reading
from newsweave.cli import up
from newsweave.cli.embedded import EmbeddedSystem
from newsweave.cli.main import app
from newsweave.ranking.ranker import Ranker
from newsweave.ranking.routes import RankedArticle, Ranking, RankRequest
from newsweave.registry.deployment import RANKER
from newsweave.runtime.service import Context
from newsweave.scoring.features import FEATURES, Evidence, gather_evidence
from newsweave.scoring.model import SIGNATURE, TOWER, built_in_scores, second_stage_inputs, standardised
from newsweave.scoring.past import past_of
from newsweave.scoring.request_ids import new_request_id
from newsweave.storage.entries import load_entries
from newsweave.storage.readers import RECENT_CLICKS
from newsweave.storage.roster import Roster
from newsweave.trainer.ranker.second_stage import Networks
from newsweave.trainer.ranker.towers import DualLevel, Inputs
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.releases import Releases

INPUTS = 2 * (len(FEATURES) + 1)


class TorchRanker:
    """Its weights are random, which takes the same time as trained ones."""

    def __init__(self, dimensions: int) -> None:
        torch.manual_seed(0)
        self._tower, self._networks = DualLevel(dimensions).eval(), Networks(INPUTS).eval()
        for weights in (self._networks.last, self._networks.direct):
            torch.nn.init.normal_(weights, std=0.02)
        learned = self._tower.state_dict(prefix=TOWER) | self._networks.state_dict()
        scaling = {"low": -10, "high": 10, "mean": 0, "scale": 0.3}
        self.tensors = (
            {name: each.numpy() for name, each in learned.items()}
            | {name: np.full(INPUTS, each, np.float32) for name, each in scaling.items()}
            | {"signature": SIGNATURE}
        )

    @torch.no_grad()
    def score(self, evidence: Evidence) -> list[float]:
        clicked, count = evidence.past.sheet.first(RECENT_CLICKS), evidence.sheet.size
        views = torch.from_numpy(np.concatenate([evidence.sheet.views, clicked.views]))
        history, unused = count + torch.arange(clicked.size)[None], torch.zeros(0)
        batch = Inputs(*views.unbind(1), unused, unused, history, history > 0, torch.arange(count)[None])
        inputs = second_stage_inputs(evidence.features, self._tower(batch)[0].numpy())
        scaled = torch.from_numpy(standardised(inputs, self.tensors))
        corrections = self._networks(scaled, torch.zeros(count, dtype=torch.long)).mean(0)
        return (built_in_scores(evidence.features) + corrections.numpy()).tolist()


class WithBaselines(EmbeddedSystem):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        model = TorchRanker(context.encoder.encode(["news"]).shape[1])
        releases = Releases(context.settings, context.database, RANKER)
        version = releases.add(Candidate(model.tensors, {}, True))
        with context.database.transaction() as tx:
            releases.promote(tx, version)
        ranker, router = Ranker(context), APIRouter()

        def answer(ids: Sequence[str], evidence: Evidence) -> Ranking:
            scored = sorted(zip(model.score(evidence), ids, strict=True), reverse=True)
            items = [RankedArticle(article_id=each, score=score) for score, each in scored]
            return Ranking(items=items, request_id=new_request_id(version), model_version=version)

        @router.post("/torch/rank")
        def from_the_roster(request: RankRequest, _caller: Reading) -> Ranking:
            with context.database.transaction() as tx:
                evidence = ranker.situation(tx, request.reader_id).evidence(request.article_ids)
            return answer(request.article_ids, evidence)

        @router.post("/plain/rank")
        def from_the_tables(request: RankRequest, _caller: Reading) -> Ranking:
            ids = request.article_ids
            with context.database.transaction() as tx:
                now = ranker.situation(tx, request.reader_id)
                offered = [each for _, shown in now.reader.shown[:10] for each in shown]
                loaded = Roster(load_entries(tx, {*ids, *now.past.click_times, *offered}).values())
                past = past_of(now.reader, loaded)
                return answer(ids, gather_evidence(tx.now, now.activity, now.crowd, past, ids, loaded))

        self.app.include_router(router)


if __name__ == "__main__":
    up.EmbeddedSystem = WithBaselines
    app()
