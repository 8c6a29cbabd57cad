from pydantic import BaseModel, HttpUrl, SecretStr


class WriterSettings(BaseModel):
    personal_headlines: bool = True
    headline_model: str = "google/flan-t5-base"
    # A run takes many minutes of CPU, and holds up the other models' training meanwhile.
    generator_training: bool = False
    teacher_model: str | None = None
    teacher_url: HttpUrl | None = None
    teacher_in_house: bool = False
    teacher_api_key: SecretStr | None = None
