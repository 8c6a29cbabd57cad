from pydantic import BaseModel, Field


class Rejection(BaseModel):
    """Something that the LLM wrote and no reader saw."""

    text: str
    source: str = Field(description="The id of the article that it mainly rests on.")
    evidence: str
    support: float | None = Field(description="Null if it failed before the entailment model was asked.")
    reason: str


class Attempt(BaseModel):
    """The LLM's try at one narrative."""

    model: str
    prompt_version: str
    checker: str
    rejected: list[Rejection]
