"""Swaps models in a running process."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from newsweave.config.settings import Settings
from newsweave.registry.deployment import BUILT_IN, Deployment, load_deployment
from newsweave.registry.weights import Tensors, WeightStore
from newsweave.storage.database import Database
from newsweave.storage.encoders import check_encoder
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
M = TypeVar("M")
RETRY_SECONDS = 30


class Served(Generic[M]):
    """Follows the tables, since an event reaches only one replica. No request fails for want of a model."""

    def __init__(
        self, settings: Settings, database: Database, name: str, build: Callable[[Tensors], M], built_in: M
    ) -> None:
        self._name = name
        self._encoder = settings.encoder_model
        self._store = WeightStore(settings, database)
        self._build = build
        self._loading = threading.Lock()
        self._loaded = {BUILT_IN: built_in}
        self._retry_at: dict[int, float] = {}

    def get(self, tx: Transaction, reader_id: str | None = None) -> tuple[int, M]:
        """The reader's version and model, or else the live one.

        One caller loads a new version. Until it has, the others get the version before.
        A version that no longer serves is let go, since it may be a whole LLM.
        """
        deployment = load_deployment(tx, self._name, self._encoder)
        if deployment.versions | {BUILT_IN} != self._loaded.keys() and self._loading.acquire(blocking=False):
            try:
                self._load(tx, deployment)
            finally:
                self._loading.release()
        loaded = self._loaded
        wanted = deployment.live if reader_id is None else deployment.version_for(reader_id)
        before = max(version for version in loaded if version <= deployment.live)
        version = wanted if wanted in loaded else before
        return version, loaded[version]

    def _load(self, tx: Transaction, deployment: Deployment) -> None:
        loaded, now = dict(self._loaded), tx.now
        for version in deployment.versions - loaded.keys():
            if self._retry_at.get(version, now) <= now:
                try:
                    check_encoder(tx, self._encoder)
                    loaded[version] = self._build(self._store.load(self._name, version))
                except Exception as error:
                    log.error("Version %d of the %s model did not load. %s", version, self._name, error)
                    self._retry_at[version] = now + RETRY_SECONDS
        if deployment.versions <= loaded.keys():
            loaded = {version: loaded[version] for version in deployment.versions | {BUILT_IN}}
        self._loaded = loaded
