"""IPTC NewsML-G2: one item, or a message of several."""

import re
from copy import deepcopy

from lxml import etree

from newsweave.ingest.formats.boilerplate import without_marks, without_notes
from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.genres import reason_to_skip
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.trees import XML_LANG, Element, find_all, local_name, text_at

# Each kind of item, and the type that it has whatever its itemClass says.
ITEMS = {
    "newsItem": "",
    "packageItem": "package",
    "planningItem": "planning",
    "conceptItem": "event or concept",
    "knowledgeItem": "event or concept",
    "catalogItem": "catalog",
}
SUMMARY_ROLE = re.compile(r"(?i)^$|summary|teaser|abstract|lead|intro")


def newsml_items(root: Element) -> list[Element]:
    return list(root.iter(*(f"{{*}}{name}" for name in ITEMS)))


def newsml_draft(item: Element) -> Draft:
    headlines = sorted(_public(item, "contentMeta/headline"), key=lambda found: "role" in found.attrib)
    title = one_line("".join(headlines[0].itertext()) if headlines else _nitf(item, "hl1"))
    title = title or one_line(text_at(item, "itemMeta/title"))
    body = _body(item)
    genres = [
        label
        for genre in find_all(item, "contentMeta/genre")
        for label in (text_at(genre, "name"), genre.get("qcode", ""), genre.get("uri", ""))
    ]
    status = text_at(item, "itemMeta/pubStatus@qcode", "itemMeta/pubStatus@uri")
    kind = re.split("[:/]", text_at(item, "itemMeta/itemClass@qcode", "itemMeta/itemClass@uri"))[-1]
    # By the standard, an empty <embargoed/> holds the item until further notice.
    if find_all(item, "itemMeta/embargoed") and not text_at(item, "itemMeta/embargoed"):
        status = status if status.endswith(("canceled", "cancelled")) else "withheld"
    withdrawn = bool(status) and not status.endswith(("usable", "embargoed"))
    signals = [signal.get("qcode", "") for signal in find_all(item, "itemMeta/signal")]
    return Draft(
        id=item.get("guid", "").strip(),
        title=without_marks(title),
        abstract=without_notes(_abstract(item), title),
        body=without_notes(body, title),
        source=_source(item),
        category=_category(item),
        language=text_at(item, "contentMeta/language@tag") or item.get(XML_LANG, ""),
        published_at=text_at(
            item, "itemMeta/firstCreated", "contentMeta/contentCreated", "itemMeta/versionCreated"
        ),
        updated_at=text_at(item, "itemMeta/versionCreated"),
        embargo_until=text_at(item, "itemMeta/embargoed"),
        expires_at=text_at(item, "itemMeta/expires"),
        version=item.get("version", "1"),
        status=status,
        genres=genres,
        skip=reason_to_skip(
            ITEMS[local_name(item)] or kind,
            genres,
            title,
            has_body=bool(body),
            withdrawn=withdrawn,
            signals=signals if item.get("guid", "").startswith("tag:ap.org,") else None,
        ),
    )


def _public(item: Element, path: str) -> list[Element]:
    return [found for found in find_all(item, path) if "pubconstraint" not in found.attrib]


def _nitf(item: Element, name: str) -> str:
    found = item.find(f"{{*}}contentSet//{{*}}{name}")
    return "" if found is None else "".join(found.itertext())


def _abstract(item: Element) -> str:
    # Other roles, such as Reuters' caption, repeat the slug and the headline.
    for description in _public(item, "contentMeta/description"):
        if SUMMARY_ROLE.search(description.get("role", "")):
            return plain_to_text("".join(description.itertext()))
    return one_line(_nitf(item, "abstract"))


def _body(item: Element) -> str:
    for inline in _public(item, "contentSet/inlineXML"):
        content = deepcopy(next(inline.iter("{*}body.content"), inline))
        for element in content.iter("{*}*"):
            element.tag = local_name(element)  # An HTML parser does not know <html:p> for a paragraph.
        # dpa's header repeats the headline among keywords.
        etree.strip_elements(content, "head", "header", with_tail=False)
        if text := html_to_text(etree.tostring(content, encoding="unicode", method="html", with_tail=False)):
            return text
    return next((plain_to_text(data.text or "") for data in _public(item, "contentSet/inlineData")), "")


def _source(item: Element) -> str:
    name = text_at(
        item,
        "itemMeta/provider/name",
        "rightsInfo/copyrightHolder/name",
        "rightsInfo/copyrightHolder@literal",
        "itemMeta/provider@literal",
    )
    return name or text_at(item, "itemMeta/provider@qcode").rpartition(":")[2]


def _category(item: Element) -> str:
    subjects = find_all(item, "contentMeta/subject")
    for wanted in ("category|department", "^(medtop|subj):"):
        for subject in subjects:
            marks = (subject.get("type", ""), subject.get("qcode", ""))
            if any(re.search(wanted, mark) for mark in marks) and (name := text_at(subject, "name")):
                return name
    return ""
