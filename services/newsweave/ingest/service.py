from newsweave.ingest.routes import routes
from newsweave.runtime.service import Context, Service


def build(context: Context) -> Service:
    return Service(routes=routes(context))
