"""From a log to a ranker's weights."""

from collections.abc import Mapping, Sequence

from newsweave.registry.weights import Tensors
from newsweave.scoring.log import Listing, Log
from newsweave.scoring.model import SIGNATURE, TOWER
from newsweave.scoring.replay import replay
from newsweave.storage.entries import Entry
from newsweave.trainer.ranker.examples import Corpus, Example
from newsweave.trainer.ranker.second_stage import fit_second_stage
from newsweave.trainer.ranker.tower_training import fit_tower, tower_scores
from newsweave.trainer.ranker.towers import DualLevel

# A candidate takes about a kilobyte while training runs. Older lists still feed the counters.
MAX_CANDIDATES = 1_500_000


def latest_examples(
    log: Log, entries: Mapping[str, Entry], corpus: Corpus, listings: Sequence[Listing]
) -> list[Example]:
    """In time order."""
    wanted, room = [], MAX_CANDIDATES
    for listing in sorted(listings, key=lambda each: each.time, reverse=True):
        if room > 0 and listing.is_telling:
            wanted.append(listing)
            room -= len(listing.article_ids)
    return [corpus.example(listing, evidence) for listing, evidence in replay(log, entries, wanted)]


def fit_ranker(corpus: Corpus, examples: Sequence[Example]) -> Tensors:
    """Takes at least two examples, in time order."""
    early, late = examples[: len(examples) // 2], examples[len(examples) // 2 :]
    # Each half is scored by a model of the other half's news, as tomorrow's will be by today's.
    first_stage = [
        *tower_scores(fit_tower(DualLevel, corpus, late), corpus, early),
        *tower_scores(fit_tower(DualLevel, corpus, early), corpus, late),
    ]
    tower = fit_tower(DualLevel, corpus, examples).state_dict(prefix=TOWER)
    return (
        {name: value.cpu().numpy() for name, value in tower.items()}
        | fit_second_stage(examples, first_stage)
        | {"signature": SIGNATURE}
    )
