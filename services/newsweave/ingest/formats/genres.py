"""Tell reports from opinion, and from wire items that are not articles at all."""

import re
from collections.abc import Iterable

from newsweave.ingest.formats.links import path_of

OPINION = re.compile(
    r"opinions?|op-?eds?|editorials?|comment|commentary|comment ?is ?free|columns?|columnists?"
    r"|letters to the editor|opini[oó]n|opini[aã]o|opinioni|opinie|colunas|meinung|kommentare?|kolumnen?"
    r"|leitartikel|[ée]ditos?|ledare|debatt"
)
OPINION_TITLE = re.compile(
    r"(?i)(opinion|op-ed|editorial|column|commentary|kommentar)(\s*[:|]|\s+[-–]|-(?-i:[A-Z]))"
)
ADVISORY_TITLE = re.compile(r"(MEDIA )?ADVISORY\s*[-:]")


def is_opinion(labels: Iterable[str], title: str, url: str | None) -> bool:
    # Whole labels only: "Opinion polls" is a subject of reports. A link's last part names the article.
    parts = [part.strip() for label in labels for part in re.split("[/:>|]", label.lower())]
    return any(map(OPINION.fullmatch, parts + path_of(url)[:-1])) or bool(OPINION_TITLE.match(title))


def reason_to_skip(kind: str, labels: Iterable[str], title: str, *, has_body: bool, withdrawn: bool) -> str:
    """Why a wire item of this type is not an article, or nothing if it is one."""
    kind = kind.lower() or "text"
    if kind == "text" and (
        ADVISORY_TITLE.match(title) or any(re.search(r"(?i)(^|[/:])advisory$", label) for label in labels)
    ):
        kind = "advisory"
    # A story with pictures attached is typed composite too, and a kill is often sent as an advisory.
    if (
        kind == "text"
        or (kind == "composite" and has_body)
        or (kind in ("composite", "advisory") and withdrawn)
    ):
        return ""
    return f"not an article: its type is {'package' if kind == 'composite' else kind[:40]}"
