"""Parse XML that nobody vouches for."""

import re

from lxml import etree

from newsweave.ingest.formats.limits import check_xml
from newsweave.ingest.formats.outcomes import Unreadable

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
MAX_DEPTH = 256  # libxml2's own limit.


def is_xml(text: str) -> bool:
    return bool(re.match(r"[\s\x00]*+<", text))


def parse_tree(text: str) -> tuple[Element, str | None]:
    """The root, as far as it can be recovered, and the first fault in the XML if there is one."""
    refusal = Unreadable("the XML declares entities, which are not accepted: remove its DOCTYPE")
    if "<!ENTITY" in re.split(r"<\w", text[:1_000_000], maxsplit=1)[0]:
        raise refusal
    check_xml(text)
    data = text.lstrip().encode(errors="surrogatepass")
    try:
        parser = etree.XMLParser(
            recover=True,
            resolve_entities=False,
            remove_comments=True,
            remove_pis=True,
            encoding="utf-8",
        )
        root: Element | None = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"not valid XML: {error}") from None
    faults = list(parser.error_log.filter_from_fatals())
    if root is None:
        raise refusal if b"<!ENTITY" in data else Unreadable("not valid XML: it has no root element")
    if (dtd := root.getroottree().docinfo.internalDTD) is not None and dtd.entities():
        raise refusal
    if root.xpath("boolean(" + "/*" * MAX_DEPTH + ")"):
        raise Unreadable(f"the XML is nested more than {MAX_DEPTH} levels deep")
    return root, f"line {faults[0].line}: not valid XML: {faults[0].message.strip()}" if faults else None


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def find_all(element: Element, path: str) -> list[Element]:
    """The elements at a path of local names. Publishers vary the namespaces more than the names."""
    return element.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def text_at(element: Element, *paths: str) -> str:
    """The first text found at one of the paths; one that ends in `@name` gives that attribute."""
    for path in paths:
        steps, _, attribute = path.partition("@")
        for found in find_all(element, steps):
            if text := (found.get(attribute, "") if attribute else "".join(found.itertext())).strip():
                return text
    return ""
