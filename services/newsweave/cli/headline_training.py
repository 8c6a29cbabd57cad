"""`train headlines`."""

from pathlib import Path

from accelerate import PartialState

from newsweave.cli.shelf import shelf_for_training
from newsweave.config.errors import SetupError
from newsweave.evaluation.headlines import read_pairs
from newsweave.models.headlines.proposer import HEADLINES
from newsweave.trainer.headlines.archive import MIN_TEXTS, count_texts, stored_pairs
from newsweave.trainer.headlines.scoring import Bench
from newsweave.trainer.headlines.training import train_headlines


def train(file: Path | None, kind: str | None, epochs: int | None, bench: Bench) -> str | None:
    """Says what became of the result, in the main process only."""
    processes = PartialState()  # Gives each process of `accelerate launch` its own GPU.
    with processes.main_process_first():
        shelf = shelf_for_training(bench.settings, HEADLINES, may_start=bool(file))
    if file:
        pairs = read_pairs(file)
    else:
        with shelf.database.transaction() as tx:
            pairs = stored_pairs(tx)
    if (found := count_texts(pairs)) < MIN_TEXTS:
        raise SetupError(f"Training needs {MIN_TEXTS} articles with a title and a text, and found {found}.")
    rival = shelf.live_version()
    candidate = train_headlines(pairs, shelf.load(rival), bench, kind, epochs)
    return shelf.add(candidate, rival) if processes.is_main_process else None
