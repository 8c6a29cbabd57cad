from pydantic import BaseModel, TypeAdapter

from newsweave.events.topic import Event, Topic


class ServedCard(BaseModel):
    article_id: str
    narrative_id: str
    revision: int
    score: float
    features: dict[str, float]
    # The revision of each article that the card cited.
    cited: dict[str, int] = {}
    is_written: bool = False


class FeedServed(Event):
    reader_id: str
    request_id: str
    time: float
    model: str
    cards: list[ServedCard]


SELECTIONS = Topic("selections", TypeAdapter(FeedServed), lambda event: event.reader_id)
