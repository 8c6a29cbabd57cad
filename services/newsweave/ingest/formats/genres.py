"""The genre that a publisher declares, and the wire items that are not articles at all."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from newsweave.ingest.formats.links import path_of
from newsweave.schemas.article import Genre

# Publishers' labels, IPTC genre codes and schema.org types, without case, accents or spaces.
# Of several, the first here wins. A subject's name, such as "advertising", is no label.
LABELS: dict[Genre, str] = {
    "satire": "satire satirical satira parody parodie parodia glosse satiricalarticle",
    "advert": "advert advertisement advertorial advertisementfeature sponsored sponsoredcontent "
    "sponsoredpost paidpost partnercontent brandedcontent advertisercontent advertisercontentarticle "
    "anzeige werbung gesponsert publicidad publirreportaje patrocinado contenidopatrocinado publicite "
    "publireportage sponsorise contenusponsorise publicidade publieditorial conteudopatrocinado "
    "informepublicitario",
    "press_release": "pressrelease pressreleases newsrelease newsreleases mediarelease pressemitteilung "
    "pressemitteilungen pressemeldung medienmitteilung notadeprensa notasdeprensa comunicadodeprensa "
    "communiquedepresse communiquesdepresse comunicadodeimprensa notadeimprensa",
    "opinion": "opinion opinions oped opeds editorial editorials comment commentary commentisfree column "
    "columns columnist columnists letterstotheeditor opinionnewsarticle meinung kommentar kommentare "
    "gastkommentar kolumne kolumnen leitartikel columna columnas columnistas edito editos tribunelibre "
    "pointdevue opiniao coluna colunas colunistas opinioni opinie ledare debatt",
    "fact_check": "factcheck factchecks factchecking factfocus claimreview faktencheck faktenchecks "
    "faktenfinder verificacion verificaciones chequeo verificationdesfaits vraioufaux checagem "
    "verificacaodefatos verificacaodefactos fatooufake",
    "live_blog": "liveblog liveblogs liveupdates liveblogposting liveticker newsblog endirecto envivo "
    "minutoaminuto endirect aovivo emdireto",
}
GENRES = {label: genre for genre, labels in LABELS.items() for label in labels.split()}
# A section named "News" holds texts of every kind, so these count only as the genre itself.
OWN_NAMES: dict[str, Genre] = {
    **dict.fromkeys(["report", "newsreport", "reportagenewsarticle", "bericht", "reportage"], "report"),
    **dict.fromkeys(["reportaje", "reportagem"], "report"),
    "notnews": "not_news",
}
# "Satire: ...", "[Sponsored] ..." and a wire's "COLUMN-...", but not the compound "Satire-Magazin".
TITLE_LABEL = re.compile(r"[\[(]([^\])]{1,30})[\])]|(.{1,30}?)(?:[:|]|\s[-–—])|([A-Z ]{1,30})-[A-Z]")
ADVISORY_TITLE = re.compile(r"(MEDIA )?ADVISORY\s*[-:]")


def declared_genre(
    genres: Iterable[str], labels: Iterable[str], title: str, url: str | None, opinion: bool | None = None
) -> Genre | None:
    """`genres` are given as such. They outrank `labels`, which are categories and tags.

    `opinion` is an export's own word on whether the text is one.
    """
    given = [GENRES.get(name) or OWN_NAMES.get(name) for name in _names(genres)]
    # Whole labels only: "Opinion polls" is a subject of reports. A link's last part names the article.
    lead = TITLE_LABEL.match(title)
    # What links to a live page is mostly a finished report of one moment.
    sections = [each for each in map(unquote, path_of(url)[:-1]) if GENRES.get(_bare(each)) != "live_blog"]
    marks = [*labels, *sections, *filter(None, lead.groups() if lead else ())]
    for found in (set(given), {"opinion"} if opinion else set(), set(map(GENRES.get, _names(marks)))):
        for genre in (*LABELS, "not_news", "report"):
            if genre in found and (genre, opinion) not in (("opinion", False), ("report", True)):
                return genre
    return None


def _names(labels: Iterable[str]) -> list[str]:
    return [_bare(part) for label in labels for part in re.split("[/:>|]", label[:200])]


@lru_cache(maxsize=4096)
def _bare(label: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", label).lower())


def reason_to_skip(
    kind: str,
    labels: Iterable[str],
    title: str,
    *,
    has_body: bool,
    withdrawn: bool,
    signals: list[str] | None,
) -> str:
    """Why a wire item of this type is not an article, or nothing if it is one. `signals` are the AP's."""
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
        is_public = signals is None or any(each.lower().endswith("newscontent") for each in signals)
        return "" if is_public or withdrawn else "not for publication: the AP gave it no newscontent signal"
    return f"not an article: its type is {'package' if kind == 'composite' else kind[:40]}"
