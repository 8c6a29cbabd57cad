"""`train headlines`."""

from pathlib import Path

from accelerate import PartialState

from newsweave.cli.shelf import Shelf
from newsweave.config.errors import SetupError
from newsweave.evaluation.headlines import read_pairs
from newsweave.models.headlines.proposer import HEADLINES
from newsweave.trainer.headlines.archive import stored_pairs
from newsweave.trainer.headlines.scoring import Bench
from newsweave.trainer.headlines.training import suited_kind, train_headlines

MIN_PAIRS = 50


def train(file: Path | None, kind: str | None, epochs: int | None, bench: Bench) -> str | None:
    """Says what became of the result, in the main process only."""
    processes = PartialState()  # Gives each process of `accelerate launch` its own GPU.
    with processes.main_process_first():
        shelf = Shelf(bench.settings, HEADLINES)
    if file:
        pairs = read_pairs(file)
    else:
        with shelf.database.transaction() as tx:
            pairs = stored_pairs(tx)
    if (found := len({pair.text for pair in pairs})) < MIN_PAIRS:
        raise SetupError(f"Training needs {MIN_PAIRS} articles with a title and a text, and found {found}.")
    rival = shelf.live_version()
    candidate = train_headlines(
        pairs, kind or suited_kind(pairs, bench.settings), epochs, shelf.load(rival), bench
    )
    return shelf.add(candidate, rival) if processes.is_main_process else None
