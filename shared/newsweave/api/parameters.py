from typing import Annotated

from fastapi import Path
from pydantic import AfterValidator

from newsweave.schemas.fields import ID_PATTERN, MAX_ID

# Trimmed as in a body, so that both name the same reader or article.
PathId = Annotated[str, Path(min_length=1, max_length=MAX_ID, pattern=ID_PATTERN), AfterValidator(str.strip)]
ReaderId = PathId
