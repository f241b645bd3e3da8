"""An open project: its database, task, model and item index. Thread-safe."""

import shutil
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, cast
from zoneinfo import ZoneInfo

import numpy as np

from ghirbal_core.domain.changes import ChangeKind, ChangeSet
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.codebook_catalogue import build_task_codebook
from ghirbal_core.domain.config import PackReference, ProjectConfig
from ghirbal_core.domain.decisions import (
    DISPUTED_STATUSES,
    LABEL_QUESTION,
    UNDECIDED_CONSENSUS,
    Consensus,
    ConsensusStatus,
    Decision,
)
from ghirbal_core.domain.item import ImportRecord, Item
from ghirbal_core.formats.values.time_zones import get_machine_time_zone_name
from ghirbal_core.inference.packs import (
    find_installed_pack,
    get_default_pack_path,
    get_pack_id_history,
    install_pack,
)
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.item_index import NO_TIME, ItemIndex
from ghirbal_core.store import (
    backups,
    decisions,
    deletion,
    imports,
    items,
    project_file,
    settings,
    versions,
)
from ghirbal_core.store import codebook as codebook_store
from ghirbal_core.store.derived_files import SPLIT_FROM_SETTING
from ghirbal_core.store.items import SerialisedItems
from ghirbal_core.store.transaction import Query, Transaction
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.scores import RiskThresholds
from ghirbal_resources.messages import GhirbalError

PROJECT_SUFFIX = ".ghirbal"


def _build_settings(config: ProjectConfig, family_id: str) -> dict[str, object]:
    return {"family": family_id, **config.to_settings()}


class Project:
    def __init__(self, path: Path, *, writable: bool = True) -> None:
        """Open the project at `path`. Only one process at a time may open it with `writable`."""
        self.path = path
        self.is_writable = writable
        self.lock = threading.RLock()
        self._index: ItemIndex | None = None
        self._model: ScoringModel | None = None
        self._revision_id = ""
        self._transaction: Transaction | None = None
        self._subscribers: list[Callable[[ChangeSet], None]] = []
        with ExitStack() as stack:
            self._database = stack.enter_context(
                project_file.open_project_database(path, writable=writable)
            )
            self.uuid: str = self.read(settings.read_setting, "uuid")
            # Shared with the copies that were split from the same project.
            self.family_id: str = self.read(settings.read_setting, "family")
            self._load_codebook()
            self.config: ProjectConfig = self.read(settings.read_config)
            self.file_id: str = self._database.file_id
            self.cache_directory: Path = self._database.cache_directory
            if writable and self.read(imports.has_unfinished_imports):
                with self.transaction() as transaction:
                    imports.delete_unfinished_imports(transaction)
            self._exit_stack = stack.pop_all()

    @classmethod
    def create(cls, path: Path, task: Task = HATE, codebook: Codebook | None = None) -> Self:
        """Create a project. With `codebook`, `task` gives only the name, language and form."""
        codebook = codebook or build_task_codebook(task)
        values = codebook_store.build_codebook_settings(
            codebook.build_task(task), codebook, codebook
        )
        config = ProjectConfig(time_zone=get_machine_time_zone_name())
        with project_file.create_project_database(
            path, values | _build_settings(config, uuid.uuid4().hex)
        ):
            pass
        return cls(path)

    @contextmanager
    def create_copy(self, path: Path, config: ProjectConfig) -> Iterator[Transaction]:
        """Yield a transaction on a new, empty project with this one attached as `other`.

        The file appears at `path` when the block exits.
        """
        values = _build_settings(config, self.family_id) | codebook_store.build_codebook_settings(
            self.read(codebook_store.read_initial_task),
            self.read(codebook_store.read_initial_codebook),
            self.codebook,
        )
        values[SPLIT_FROM_SETTING] = self.file_id
        with (
            project_file.create_project_database(path, values) as database,
            database.begin_attached_transaction(self._database) as connection,
        ):
            yield Transaction(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        with self._exit_stack:
            self.save_index()
            with suppress(GhirbalError):  # a failed backup loses no committed data
                self.back_up_if_due()
        if self._index is not None:  # reference cycles would keep its arrays in memory for minutes
            self._index.cache = {}
        self._index, self._subscribers = None, []

    def close_and_delete(self) -> None:
        """Close and delete a project that was only just created."""
        self._exit_stack.close()
        self.path.unlink()
        shutil.rmtree(self.cache_directory, ignore_errors=True)

    def back_up_if_due(self) -> None:
        if self.is_writable:
            backups.create_backup_if_due(self._database)

    def create_backup(self) -> None:
        backups.create_backup(self._database)

    def compact_if_needed(self) -> None:
        deletion.compact_if_needed(self._database)

    def check_integrity(self) -> None:
        self._database.check_integrity()

    def read[**P, T](self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Return `query(connection, ...)` on the committed state."""
        with self._database.open_connection() as connection:
            return query(connection, *args, **kwargs)

    @contextmanager
    def transaction(self, attach: Project | None = None) -> Iterator[Transaction]:
        """Yield a transaction. Commit it when the block exits, then publish its changes.

        A nested call joins the outer transaction. The tables of `attach` are readable as
        `other.NAME`.
        """
        with self.lock:
            if self._transaction:
                yield self._transaction
                return
            with (
                self._database.begin_attached_transaction(attach._database)
                if attach
                else self._database.begin_transaction()
            ) as connection:
                transaction = self._transaction = Transaction(connection)
                try:
                    yield transaction
                finally:
                    self._transaction = None
            if transaction.changes.kinds:
                self._publish_changes(transaction.changes)

    def subscribe(self, callback: Callable[[ChangeSet], None]) -> None:
        """Call `callback` after each commit, on the writer's thread. It must not block."""
        self._subscribers.append(callback)

    def _load_codebook(self) -> None:
        self.codebook: Codebook = self.read(codebook_store.read_codebook)
        self.task: Task = self.codebook.build_task(self.read(codebook_store.read_initial_task))

    def _publish_changes(self, changes: ChangeSet) -> None:
        if ChangeKind.CODEBOOK in changes.kinds:
            self._load_codebook()
        if ChangeKind.SETTINGS in changes.kinds:
            self.config = self.read(settings.read_config)
        if ChangeKind.MODEL in changes.kinds:
            self._model = None
        if index := self._index:
            if changes.items_removed:
                index.retain_items(*np.array(self.read(items.read_import_ids), dtype=np.int64))
            if changes.kinds & (ChangeKind.ITEMS | ChangeKind.CODEBOOK):
                self._index = self._sync_index(index)
            else:
                index.update_consensus(changes.consensus_by_id, self.task.labels)
            index.cache = {
                key: value for key, value in index.cache.items() if not key[1] & changes.kinds
            }
        for callback in self._subscribers:
            callback(changes)

    def get_cached[T](
        self, load: Callable[[Project, ItemIndex], T], index: ItemIndex, invalidated_by: ChangeKind
    ) -> T:
        """Return `load(self, index)`, cached until a change of a kind in `invalidated_by`."""
        if (value := index.cache.get((load, invalidated_by))) is None:
            with self.lock:
                value = index.cache[load, invalidated_by] = load(self, index)
        return cast(T, value)

    def update_config(self, **values: Any) -> None:
        """Store `values`, which are fields of `ProjectConfig`."""
        with self.transaction() as transaction:
            settings.write_config(transaction, replace(self.config, **values))

    @property
    def shows_scores(self) -> bool:
        """False in a blind copy, which hides all model output and never samples or retrains."""
        return not self.config.is_blind

    @property
    def time_zone(self) -> ZoneInfo:
        return ZoneInfo(self.config.time_zone)

    def get_items(self, ids: Iterable[int]) -> list[Item]:
        """Return the items in the order of `ids`, omitting deleted ones."""
        return self.get_serialised_items(ids).deserialise_items()

    def get_serialised_items(self, ids: Iterable[int]) -> SerialisedItems:
        return self.read(items.read_items, list(map(int, ids)))

    def get_consensus(
        self, ids: Iterable[int], question: str = LABEL_QUESTION
    ) -> Mapping[int, Consensus]:
        return defaultdict(
            lambda: UNDECIDED_CONSENSUS, self.read(decisions.read_consensus, ids, question)
        )

    def get_decisions(self, item_id: int, question: str = LABEL_QUESTION) -> list[Decision]:
        return self.read(decisions.read_histories, [item_id], question)[item_id]

    def get_imports(self) -> list[ImportRecord]:
        return self.read(imports.read_imports)

    def count_items(self) -> int:
        return self.read(items.count_items)

    def count_by_status(self, status: ConsensusStatus) -> int:
        """Return the number of items with `status`, which must not be `UNDECIDED`."""
        return self.read(decisions.count_by_status, status)

    def count_disputed(self) -> int:
        return self.read(decisions.count_by_status, *DISPUTED_STATUSES)

    def count_retrainings(self) -> int:
        pack_ids = self.get_model().pack_id_history
        return sum(record.pack_id in pack_ids for record in self.read(versions.read_versions))

    def get_revision_ids(self) -> list[str]:
        """Return the revisions whose cached item ids are still valid.

        The last is the current revision.
        """
        return self.read(items.read_revision_ids)

    @property
    def index(self) -> ItemIndex:
        """The item index. Read this property once per operation, since an import replaces the
        index.
        """
        if self._index is not None:
            return self._index
        with self.lock:
            if self._index is None:
                self._index = self._sync_index(
                    ItemIndex.load(self._index_path, self.get_revision_ids())
                )
            return self._index

    @property
    def _index_path(self) -> Path:
        return self.cache_directory / "index.npz"

    def _sync_index(self, index: ItemIndex) -> ItemIndex:
        with self._database.open_connection() as connection:
            # Another process may be writing, so read the revision id before the items.
            self._revision_id = items.read_revision_ids(connection)[-1]
            last_item_id = int(index.ids.max(initial=0))
            new_columns = items.read_index_columns(connection, last_item_id, NO_TIME)
            if new_columns[0] or index is self._index:  # a loaded index has no readers yet
                index = index.copy_with_items(np.array(new_columns, dtype=np.int64).T)
            index.set_platforms(items.group_ids_by_platform(connection, last_item_id))
            index.set_consensus(decisions.group_items_by_consensus(connection), self.task.labels)
        return index

    def save_index(self) -> None:
        with self.lock:
            # A read-only project saves its index only if it has new scores.
            index = self._index
            if index is not None and (self.is_writable or index.has_new_scores):
                index.save(self._index_path, self._revision_id)

    def get_model(self) -> ScoringModel:
        """Return the active version on the project's pack, or on the default pack if that is
        missing.
        """
        if (model := self._model) is not None:
            return model
        with self.lock:
            pack, overrides = self.config.pack, self.config.thresholds
            path = find_installed_pack(pack.id if pack else "") or get_default_pack_path()
            pack_ids = get_pack_id_history(path)
            version_number, weights = self.read(versions.read_active_version, pack_ids[0])
            thresholds = next(
                (overrides[pack_id] for pack_id in pack_ids if pack_id in overrides), None
            )
            model = self._model = ScoringModel(
                path,
                self.task,
                version_number,
                weights,
                thresholds,
                self.cache_directory,
                self.codebook.further_questions,
            )
        return model

    def set_unsaved_model(self, model: ScoringModel) -> None:
        """Use `model` in a read-only project, which cannot store a version."""
        self._model = model

    @property
    def missing_pack_name(self) -> str | None:
        """The name of the project's pack, if this machine lacks it."""
        pack = self.config.pack
        return pack.name if pack and pack.id != self.get_model().manifest.id else None

    @property
    def pending_migration_version(self) -> int:
        """The number of the version on an earlier starter pack that awaits migration, or 0."""
        model, numbers = self.get_model(), self.read(versions.read_active_versions)
        if model.version or self.missing_pack_name:
            return 0
        return next(
            (numbers[pack_id] for pack_id in model.pack_id_history if pack_id in numbers), 0
        )

    def set_pack(self, source: Path | None) -> None:
        """Install and select the pack at `source` (None: the default).

        Decisions are retained, and versions are stored per pack.
        """
        manifest = install_pack(source) if source else None
        with self.transaction() as transaction:
            self.update_config(pack=manifest and PackReference(manifest.id, manifest.name))
            transaction.changes.kinds |= ChangeKind.MODEL  # the pack may have been missing

    def override_thresholds(self, thresholds: RiskThresholds | None) -> None:
        """Override the model's thresholds for the current pack. None removes the override."""
        self.update_config(
            thresholds={**self.config.thresholds, self.get_model().pack.id: thresholds}
        )
