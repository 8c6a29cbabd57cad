"""The routes by which a reader mutes themes and sources."""

from fastapi import APIRouter

from newsweave.api.access import READ
from newsweave.api.parameters import ReaderId
from newsweave.runtime.service import Context
from newsweave.storage.mutes import Mutes, load_mutes
from newsweave.storage.tables.ranking import mutes


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/readers/{reader_id:path}/mutes", tags=["ranking"], dependencies=[READ])

    @router.get("")
    def get_mutes(reader_id: ReaderId) -> Mutes:
        with context.database.transaction() as tx:
            return load_mutes(tx, reader_id)

    @router.put("")
    def put_mutes(reader_id: ReaderId, wanted: Mutes) -> Mutes:
        """Replaces the reader's muted themes and sources. Holds from the reader's next request or event."""
        with context.database.transaction() as tx:
            if wanted.themes or wanted.sources:
                tx.upsert(mutes, [{"reader_id": reader_id, "time": tx.now} | wanted.model_dump()])
            else:
                tx.execute(mutes.delete().filter_by(reader_id=reader_id))
        return wanted

    return router
