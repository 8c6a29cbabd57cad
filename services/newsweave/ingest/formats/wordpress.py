"""What WordPress leaves in its feeds and exports."""

import re

# Their content is a picture, a caption or an address.
MEDIA = "caption|wp_caption|embed|gallery|playlist|audio|video|youtube|vimeo"
TAG = re.compile(r"\[(/?)([a-zA-Z][\w-]{0,40}+)(\s[^\[\]]{0,2000}+|/)?\]")
QUOTED_VALUE = re.compile(r"""\w=(?:["'“”″]|&#?\w+;)""")
NOT_POSTS = re.compile(r"page|attachment|revision|nav_menu_item|custom_css|customize_changeset|wp_.*|acf-.*")
PROTECTED = "There is no excerpt because this is a protected post."


def without_shortcodes(text: str) -> str:
    """An editor's brackets, such as [sic] or [odds ratio=2], stay."""
    if "[" not in text:
        return text
    tags = list(TAG.finditer(text))
    paired = {tag[2] for tag in tags if tag[1]}
    kept: list[str] = []
    opened: dict[str, int] = {}
    start = 0
    for tag in tags:
        closes, name, attributes = tag.groups("")
        is_media = bool(re.fullmatch(MEDIA, name))
        is_code = "_" in name or (is_media and ("=" in attributes or name == "gallery"))
        if name in paired or is_code or QUOTED_VALUE.search(attributes):
            kept.append(text[start : tag.start()])
            start = tag.end()
            if closes and name in opened:
                del kept[opened.pop(name) :]
            elif is_media and not closes:
                opened[name] = len(kept)
    return "".join([*kept, text[start:]])


def reason_to_skip_post(post_type: str) -> str:
    return f"not an article: its type is {post_type[:40]}" if NOT_POSTS.fullmatch(post_type) else ""
