"""Which version of a model serves whom."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from newsweave.schemas.fields import digest
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.trainer import deployments
from newsweave.storage.transaction import Transaction

RANKER = "ranker"
# The version that comes with Newsweave and has no file.
BUILT_IN = 0

_DEPLOYMENT = Prepared(
    select(deployments.c.live, deployments.c.challenger, deployments.c.percent).where(
        deployments.c.name == bindparam("name"), deployments.c.encoder == bindparam("encoder")
    )
)


@dataclass(frozen=True)
class Deployment:
    """There is a challenger only while `percent` is above zero."""

    live: int = BUILT_IN
    challenger: int = BUILT_IN
    percent: int = 0

    @property
    def versions(self) -> set[int]:
        return {self.live, self.challenger} if self.percent else {self.live}

    def version_for(self, reader_id: str) -> int:
        """Raising the percentage moves nobody back. Each challenger draws its readers afresh."""
        if self.percent and int(digest(self.challenger, reader_id), 16) % 100 < self.percent:
            return self.challenger
        return self.live


def load_deployment(tx: Transaction, name: str, encoder: str) -> Deployment:
    rows = tx.run(_DEPLOYMENT, name=name, encoder=encoder)
    return Deployment(*rows[0]) if rows else Deployment()
