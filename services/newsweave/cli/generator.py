"""Trains the generator once, evaluates it, and prepares its adapter for an LLM server."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from accelerate import PartialState

from newsweave.cli.shelf import load_versions, shelf_for_training
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.evaluation.generator.cases import Population
from newsweave.evaluation.generator.experiments import Court, report
from newsweave.fusion.generator.serving import GENERATOR
from newsweave.models.adapters import save_peft_folder
from newsweave.models.encoder import Encoder
from newsweave.registry.notes import note
from newsweave.trainer.generator.demand import MIN_EXAMPLES, shown_briefs
from newsweave.trainer.generator.training import Example, train_generator
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.worklog import Worklog


def train(
    settings: Settings, stories: Path | None, readers: Path | None, limit: int, cache: Path
) -> Iterator[str]:
    processes = PartialState()  # Gives each process of `accelerate launch` its own GPU.
    with processes.main_process_first():
        shelf = shelf_for_training(settings, GENERATOR, may_start=bool(stories))
        if stories and readers:
            population = Population(readers, settings, cache)
            encode, cases = population.encode, population.cases(stories, population.for_training, limit)
            by_editors = not (settings.teacher_model or settings.teacher_url)
            examples = [Example(each.brief, each.edition if by_editors else None) for each in cases]
        else:
            encode = Encoder(settings.encoder_model).encode
            examples = list(map(Example, shown_briefs(settings, shelf.database, encode, limit)))
    if len(examples) < (needed := min(limit, MIN_EXAMPLES)):
        raise SetupError(
            f"Only {len(examples)} stories have several sources and a known reader, and training needs "
            f"{needed}. Give more with --stories and --readers, or lower --examples."
        )
    rival = shelf.live_version()
    sft, uift = train_generator(examples, shelf.load(rival), encode, settings, Worklog(cache / GENERATOR))
    if processes.is_main_process:
        yield f"SFT: {shelf.add(Candidate(sft, {}, passed=False), rival)}"
        yield f"UIFT: {shelf.add(uift, rival)}"


def evaluate(
    settings: Settings,
    folder: Path,
    versions: Sequence[int],
    limit: int,
    ablated: int,
    cache: Path,
) -> Iterator[str]:
    adapters = load_versions(settings, GENERATOR, versions)
    population = Population(folder / "mind", settings, cache)
    cases = population.cases(folder / "neus" / "val.jsonl", population.for_test, limit)
    return report(Court.of(population, Worklog(cache / GENERATOR)), cases, adapters, ablated)


def export(settings: Settings, folder: Path, version: int | None) -> str:
    """Returns the setting that has TGI load the adapter."""
    [adapter] = load_versions(settings, GENERATOR, [] if version is None else [version])
    if adapter is None:
        raise SetupError("No adapter is live. Run `newsweave train generator`, or give --version.")
    name = note(adapter, "name")
    save_peft_folder(adapter, target := (folder / name).resolve())
    return f"MODEL_ID={note(adapter, 'base')}\nLORA_ADAPTERS={name}={target}"
