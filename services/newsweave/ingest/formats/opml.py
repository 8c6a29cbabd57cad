"""OPML, a reader's list of feeds."""

import re

from lxml import etree

from newsweave.ingest.formats.decoding import decode
from newsweave.ingest.formats.outcomes import Unreadable
from newsweave.ingest.formats.trees import Element, local_name, parse_tree


def read_opml(data: bytes) -> list[str]:
    """The web addresses of the feeds in an OPML file, in order and once each. Raises `Unreadable`."""
    root, fault = parse_tree(text := decode(data))
    if local_name(root) != "opml":
        raise Unreadable("not an OPML file")
    if fault:
        # XML's recovery drops a bare & and what follows it, and so changes an address. HTML's does not.
        parser = etree.HTMLParser(encoding="utf-8")
        root = etree.fromstring(text.encode(errors="surrogatepass"), parser)
        if "</opml" not in text or len(_addresses(root)) != len(re.findall(r"(?i)\sxmlurl\s*+=", text)):
            raise Unreadable(fault)
    urls = _addresses(root)
    return list(dict.fromkeys(url for url in urls if url.lower().startswith(("http://", "https://"))))


def _addresses(root: Element) -> list[str]:
    outlines = root.iter("{*}outline")
    return [url.strip() for outline in outlines for name, url in outline.items() if name.lower() == "xmlurl"]
