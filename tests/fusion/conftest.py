import pytest

from newsweave.cli.lines import article_from
from newsweave.config.models import ModelSettings
from newsweave.narratives.offline import Fuser
from newsweave.relations.offline import as_one_story, embed


@pytest.fixture
def fuse(encoder, analyser):
    """As `newsweave fuse` does with no LLM."""

    def fuse(*articles, interests=()):
        read = [article_from({"id": str(n)} | each) for n, each in enumerate(articles)]
        fuser = Fuser(ModelSettings(llm_enabled=False), encoder.encode, analyser, None)
        return fuser.fuse(as_one_story(embed(read, encoder.encode)), interests)

    return fuse
