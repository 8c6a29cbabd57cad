"""Articles that have been read once already. Cleaning them again would take quoted markup for HTML."""

from pydantic import ValidationError

from newsweave.ingest.formats.links import clean_url
from newsweave.ingest.formats.outcomes import Reading, check_count
from newsweave.schemas.article import Article
from newsweave.schemas.fields import first_problem
from newsweave.schemas.intake import Problem


def read_exact(data: bytes, max_items: int) -> Reading:
    lines = data.rstrip().split(b"\n", max_items)
    check_count(len(lines), max_items)
    reading = Reading()
    for index, line in enumerate(lines):
        try:
            article = Article.model_validate_json(line)
            reading.articles.append(article.model_copy(update={"url": clean_url(article.url or "")}))
        except ValidationError as error:
            field, message = first_problem(error)
            reading.errors.append(Problem(index=index, line=index + 1, field=field, message=message))
    return reading
