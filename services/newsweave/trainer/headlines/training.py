"""One run: train a writer, then try it against the live one on articles that it has not seen."""

from collections.abc import Sequence
from hashlib import sha256
from statistics import fmean

from safetensors.numpy import save

from newsweave.config.settings import Settings
from newsweave.models.adapters import adapter_tensors
from newsweave.models.headlines.pretrained import PretrainedWriter, load_tokenizer
from newsweave.registry.notes import with_notes
from newsweave.registry.weights import Tensors
from newsweave.trainer.headlines.archive import Pair, split
from newsweave.trainer.headlines.fine_tuning import fine_tune
from newsweave.trainer.headlines.pointer_training import train_pointer
from newsweave.trainer.headlines.scoring import Bench
from newsweave.trainer.recipe import Candidate

EPOCHS = {"pretrained": 1, "pointer": 6}
SAMPLED = 200
# A tokenizer that lacks a script turns most of its texts into unknown tokens.
MAX_UNKNOWN_SHARE = 0.05


def suited_kind(pairs: Sequence[Pair], settings: Settings) -> str:
    """The pretrained model writes better, but only in the scripts that it knows."""
    tokenizer = load_tokenizer(settings.headline_model)
    rows = tokenizer([pair.title for pair in pairs[:SAMPLED]]).input_ids
    unknown = fmean(token == tokenizer.unk_token_id for row in rows for token in row)
    return "pointer" if unknown > MAX_UNKNOWN_SHARE else "pretrained"


def train_headlines(
    pairs: Sequence[Pair],
    live: Tensors | None,
    bench: Bench,
    kind: str | None = None,
    epochs: int | None = None,
) -> Candidate:
    learned, held_out = split(pairs)
    kind = kind or suited_kind(pairs, bench.settings)
    epochs, folder, base = epochs or EPOCHS[kind], bench.worklog.folder, bench.settings.headline_model
    if kind == "pointer":
        tensors = train_pointer(learned, epochs, bench.encode, folder)
    else:
        fine_tune(writer := PretrainedWriter(base), learned, epochs, folder)
        tensors = with_notes(adapter_tensors(writer.model, base), kind=kind)
    tensors = with_notes(tensors, name=f"{kind}-{sha256(save(tensors)).hexdigest()[:10]}")
    new, old = (
        round(fmean(fmean(row) for row in bench.served(bench.proposer(each), held_out)[0]), 2)
        for each in (tensors, live)
    )
    return Candidate(tensors, {"rouge": new, "live_rouge": old, "judged": len(held_out)}, new > old)
