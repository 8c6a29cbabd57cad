"""Links without what varies between two mentions of one page."""

import re
from urllib.parse import urljoin, urlsplit

TRACKING = re.compile(
    r"(utm_\w+|at_(medium|campaign|custom\d|link_\w+)|ns_(\w*channel|source|campaign|linkname|fee)"
    r"|mc_[ce]id|fbclid|gclid|dclid|msclkid|igshid|ocid|cmpid|cmp|ito|ncid|smid|xtor|wt_mc|wt\.mc_id"
    r"|_hsenc|_hsmi|tk\.rss\w*|(ref|src|source|from|partner|emc|mod|tk)(?==(rss|feed|atom)))(=|$)",
    re.IGNORECASE,
)


def clean_url(url: str) -> str | None:
    """The link without tracking parameters, or None if it is not a web address."""
    if not re.match(r"(?i)https?://[^\s/]", url):
        return None
    try:
        urlsplit(url)
    except ValueError:
        return None
    rest, _, fragment = url.replace("\x00", "").partition("#")
    page, _, query = rest.partition("?")
    query = "&".join(part for part in query.split("&") if not TRACKING.match(part))
    fragment = "" if TRACKING.match(fragment) else fragment
    return page + (query and f"?{query}") + (fragment and f"#{fragment}")


def absolute(link: str, base: str) -> str:
    try:
        return urljoin(base, link) if link and not clean_url(link) else link
    except ValueError:
        return ""


def path_of(url: str | None) -> list[str]:
    try:
        return [part for part in urlsplit(url or "").path.lower().split("/") if part]
    except ValueError:
        return []


def is_home_page(url: str) -> bool:
    return "?" not in url and "#" not in url and not path_of(url)
