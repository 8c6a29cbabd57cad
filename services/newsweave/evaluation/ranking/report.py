"""The benchmark's figures as JSON, a Markdown page and plots."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from newsweave.evaluation.ranking.metrics import ACCURACY, BREADTH

Figures = Mapping[str, float]
OURS, OTHERS = "#c2410c", "#475569"


def write_report(report: Mapping[str, Any], folder: Path) -> None:
    (folder / "report.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
    (folder / "report.md").write_text(_page(report), "utf-8")
    if rankers := report["rankers"]:
        first = next(iter(rankers))
        accuracy = {"AUC": _column(rankers, "auc"), f"AUC that {first} gains, paired": report["gain_over"]}
        _plot(accuracy, list(rankers), folder / "accuracy.png")
        breadth = {name.replace("_", " "): _column(rankers, name) for name in BREADTH if name.endswith("@5")}
        _plot(breadth, list(rankers), folder / "breadth.png")


def headline(report: Mapping[str, Any]) -> str:
    if not report["rankers"]:
        return "No test list has both a click and an article passed over, so there is nothing to measure."
    rows = [
        [
            name,
            *(_cell(each[metric]) for metric in ("auc", "mrr", "ndcg@10")),
            _cell(report["gain_over"].get(name)),
            each["note"],
        ]
        for name, each in report["rankers"].items()
    ]
    return _table(["ranker", "AUC", "MRR", "nDCG@10", "AUC behind the first", ""], rows)


def _page(report: Mapping[str, Any]) -> str:
    parts = [
        f"# Ranking on {report['layout']}",
        f"{report['measured_lists']:,} lists of {report['readers']:,} readers, replayed in time order "
        f"with the encoder {report['encoder']}. Figures are percentages, averaged over lists. "
        "Brackets hold 95% intervals from resampling readers; those of differences are paired.",
        headline(report),
    ]
    if rankers := report["rankers"]:
        parts += ["![AUC](accuracy.png)", "## Accuracy", _metrics(rankers, ACCURACY)]
        parts += ["## Diversity and personalization", f"Sentiment is {report['sentiment']}."]
        parts += [_metrics(rankers, BREADTH), "![Diversity and personalization](breadth.png)"]
    if gains := report["theme_gains"]:
        parts += [
            "## What themes add",
            _table(["themes", "AUC over gnr-sem-sem"], [[k, _cell(v)] for k, v in gains.items()]),
        ]
        share = report["llm_themed_share"]
        parts.append(
            f"The LLM's themes cover {share}% of the test's candidates."
            if share
            else "`--llm-themes` adds the LLM's."
        )
    return "\n\n".join(parts) + "\n"


def _metrics(rankers: Mapping[str, Any], names: Sequence[str]) -> str:
    rows = [[ranker, *(_cell(each[name]) for name in names)] for ranker, each in rankers.items()]
    return _table(["ranker", *(name.replace("_", " ") for name in names)], rows)


def _cell(figures: Figures | None) -> str:
    return "{mean:.1f} [{low:.1f}, {high:.1f}]".format(**figures) if figures else ""


def _table(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _column(rankers: Mapping[str, Any], metric: str) -> dict[str, Figures | None]:
    return {name: each[metric] for name, each in rankers.items()}


def _plot(panels: Mapping[str, Mapping[str, Figures | None]], rankers: list[str], file: Path) -> None:
    figure = Figure((max(9, 3.2 * len(panels)), 1.2 + 0.3 * len(rankers)), layout="constrained")
    for axes, (title, values) in zip(
        figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
    ):
        _panel(axes, title, [values.get(name) for name in rankers])
    figure.axes[0].set_yticks(range(len(rankers)), rankers)
    figure.axes[0].set_ylim(len(rankers) - 0.5, -0.5)
    figure.supxlabel("Percent, with 95% intervals", fontsize="small")
    figure.savefig(file, dpi=120)


def _panel(axes: Axes, title: str, values: Sequence[Figures | None]) -> None:
    for row, each in enumerate(values):
        if each:
            colour = OTHERS if row else OURS
            axes.hlines(row, each["low"], each["high"], color=colour)
            axes.plot(each["mean"], row, "o", color=colour, markersize=4)
    axes.set_title(title, fontsize="medium")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
