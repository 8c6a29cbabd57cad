from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, Field, HttpUrl, SecretStr, TypeAdapter, ValidationError, model_validator

from newsweave.schemas.article import Article

SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TAGGER_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
MULTILINGUAL_MODELS = {"encoder_model": SENTENCE_MODEL}


class ModelSettings(BaseModel):
    multilingual: bool = False
    encoder_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    checker_model: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    tagger_model: str = TAGGER_MODEL
    sentence_model: str = SENTENCE_MODEL
    llm_enabled: bool = True
    llm_themes: bool = False
    llm_model: str = "HuggingFaceTB/SmolLM3-3B"
    llm_url: HttpUrl | None = None
    llm_in_house: bool = False
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: Annotated[float, Field(gt=0, le=240)] = 120
    llm_calls_per_hour: Annotated[int, Field(ge=0)] = 2_000
    llm_concurrency: Annotated[int, Field(ge=1, le=256)] = 32

    @model_validator(mode="before")
    @classmethod
    def _multilingual_defaults(cls, given: Any) -> Any:
        # A faulty value is left for the field to report, by name.
        with suppress(ValidationError):
            if isinstance(given, dict) and TypeAdapter(bool).validate_python(
                given.get("multilingual", False)
            ):
                return MULTILINGUAL_MODELS | given
        return given

    def llm_may_read(self, article: Article) -> bool:
        """An LLM behind a URL counts as outside unless the operator says that it is their own."""
        return article.outside_llm or self.llm_url is None or self.llm_in_house
