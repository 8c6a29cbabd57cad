"""Markdown tables of means, each with its 95% interval."""

from collections.abc import Mapping, Sequence

import numpy as np

from newsweave.scoring.accuracy import bootstrap


def table(heading: Sequence[str], rows: Mapping[str, Sequence[Sequence[float]]]) -> str:
    """A row has one value for each case and column. Cases are resampled, and their number is shown."""
    lines = [[heading[0], "Cases", *heading[1:]], ["---"] * (len(heading) + 1)]
    for name, values in rows.items():
        estimates = bootstrap(np.array(values, float), range(len(values))) if len(values) else []
        cells = [f"{each.mean:.1f} ({each.low:.1f} to {each.high:.1f})" for each in estimates]
        lines.append([name, str(len(values)), *(cells or [""] * (len(heading) - 1))])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
