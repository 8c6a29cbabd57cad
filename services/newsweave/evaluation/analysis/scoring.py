"""The tagger's accuracy on labelled articles."""

from collections import defaultdict
from collections.abc import Sequence

from sklearn.metrics import f1_score

from newsweave.evaluation.analysis.corpus import Labelled
from newsweave.nlp.analysis import Role
from newsweave.nlp.sentences import sentence_spans
from newsweave.nlp.tagger import FLAGS, HEADS, Tagger

DECISIVE: tuple[Role, ...] = ("news", "response", "verdict")
# Whether the article has each, and whether it was found.
Outcomes = dict[str, list[tuple[bool, bool]]]


def score(tagger: Tagger, articles: Sequence[Labelled]) -> dict[str, float]:
    """F1 for each label. `first_*` is how often the sentence that scores highest has that role."""
    outcomes: Outcomes = defaultdict(list)

    def compare(name: str, true: set[object], found: set[object]) -> None:
        outcomes[name] += [(each in true, each in found) for each in true | found]

    firsts: dict[str, list[bool]] = defaultdict(list)
    for article in articles:
        text, title = article.text, article.lines[0]
        genres, passages, spans = tagger.tag(text, article.language, 0 if title.role else title.end)
        lines = {line.end: line for line in article.lines}
        paired = [(lines[end], each) for each, (_, end) in zip(passages, spans, strict=True) if end in lines]
        sentences = [(line, each) for line, each in paired if line.role]
        for genre in HEADS["genre"]:
            outcomes[genre].append((article.genre == genre, max(genres, key=genres.__getitem__) == genre))
        for label in HEADS["role"]:
            found = [max(each.roles, key=each.roles.__getitem__) for _, each in sentences]
            outcomes[f"role_{label}"] += [
                (line.role == label, its == label) for (line, _), its in zip(sentences, found, strict=True)
            ]
        for role in DECISIVE:
            if any(line.role == role for line, _ in sentences):
                firsts[role].append(max(sentences, key=lambda pair: pair[1].chance(role))[0].role == role)
        for flag in FLAGS:
            outcomes[flag] += [(flag in line.flags, getattr(each, flag) >= 0.5) for line, each in paired]
        compare("sentence_ends", set(lines), {end for _, end in spans})
        compare(
            "sentence_ends_by_rule", set(lines), {end for _, end in sentence_spans(text, article.language)}
        )
        compare(
            "names",
            {(text[start:end], tag) for start, end, tag in article.tags if tag != "dateline"},
            {(name.text, name.kind) for each in passages for name in each.names},
        )
        compare(
            "datelines",
            {start for start, _, tag in article.tags if tag == "dateline"},
            {
                line.start
                for line, each in paired
                if len(each.text) < line.end - line.start and not text.startswith(each.text, line.start)
            },
        )
        leads = [
            (line, each) for line, each in paired if any(line.start < cut < line.end for cut in article.cuts)
        ]
        compare(
            "cuts",
            set(article.cuts),
            {line.end - len(each.text) + cut for line, each in leads for cut in each.cuts},
        )
    scores = {
        name: float(f1_score(*zip(*pairs, strict=True), zero_division=0))
        for name, pairs in outcomes.items()
        if pairs
    }
    return scores | {f"first_{role}": sum(hits) / len(hits) for role, hits in firsts.items()}
