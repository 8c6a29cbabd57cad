from newsweave.runtime.service import Context, Service


def build(context: Context) -> Service:
    return Service()
