from typing import Annotated

from pydantic import (
    BaseModel,
    Field,
    HttpUrl,
    SecretStr,
)

from newsweave.schemas.article import Article


class ModelSettings(BaseModel):
    encoder_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    checker_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    llm_enabled: bool = True
    llm_model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    llm_url: HttpUrl | None = None
    llm_in_house: bool = False
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: Annotated[float, Field(gt=0, le=240)] = 120
    llm_calls_per_hour: Annotated[int, Field(ge=0)] = 2_000

    def llm_may_read(self, article: Article) -> bool:
        """An LLM behind a URL counts as outside unless the operator says that it is their own."""
        return article.outside_llm or self.llm_url is None or self.llm_in_house
