"""A pack whose members run in the shared worker, so that only one process holds them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from ghirbal_core.utils.worker import get_shared_worker
from ghirbal_models.pack import Pack
from ghirbal_models.utils.scores import FloatArray, TextFeatures

type PackLoader = Callable[[Path], Pack]


def _call_with_pack[T](
    load_pack: PackLoader, path: Path, function: Callable[..., T], *arguments: object
) -> T:
    return function(load_pack(path), *arguments)


class RemotePack(Pack):
    """Holds only the heads. Each method that needs a member calls the worker."""

    _load_pack: PackLoader
    _path: Path

    @classmethod
    def connect(cls, path: Path, load_pack: PackLoader) -> Self:
        """Open the pack at `path`. The worker gets its own copy from `load_pack`."""
        pack = cls.open(path)
        pack._path, pack._load_pack = path, load_pack
        return pack

    def call_with_members[T](self, function: Callable[..., T], *arguments: object) -> T:
        result: T = get_shared_worker().call_with_retry(
            _call_with_pack, self._load_pack, self._path, function, *arguments
        )
        return result

    def load_members(self) -> None:
        self.call_with_members(Pack.load_members)

    def compute_fast_features(self, texts: Sequence[str]) -> FloatArray:
        return self.call_with_members(Pack.compute_fast_features, texts)

    def compute_encoder_features(self, texts: Sequence[str]) -> FloatArray:
        return self.call_with_members(Pack.compute_encoder_features, texts)

    def compute_embeddings(self, texts: Sequence[str]) -> FloatArray:
        return self.call_with_members(Pack.compute_embeddings, texts)

    def levantine(self, features: TextFeatures) -> FloatArray | None:
        return self.call_with_members(Pack.levantine, features)
