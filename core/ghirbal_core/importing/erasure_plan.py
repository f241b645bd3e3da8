"""Working out what an erasure would remove, without changing anything."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from itertools import batched
from pathlib import Path

from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.domain.tombstones import (
    MIN_UNIQUE_ID_LENGTH,
    PostContent,
    TombstoneScope,
    build_id_tombstone,
    build_tombstones,
    canonicalise_text,
    strip_retweet_markers,
)
from ghirbal_core.project.project import Project
from ghirbal_core.store import deletion, derived_files
from ghirbal_core.store.deletion import ErasedContent, ErasedContentFinder, PostScanner
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress

# A text is searched for inside longer ones only if it is distinctive, and one of few.
MIN_EMBEDDED_WORD_COUNT = 3
MAX_EMBEDDED_TEXT_COUNT = 200
_PREVIEW_BATCH_SIZE = 500


@dataclass
class ErasureSelection:
    """The tombstones that a request asks for, and what the request passes over."""

    tombstones: set[bytes] = field(default_factory=set)
    selected_ids: set[int] | None = None  # None if the tombstones come from another copy
    same_text_ids: list[int] = field(default_factory=list)
    undated_ids: list[int] = field(default_factory=list)
    unknown_source_ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ErasurePlan:
    """What `apply_erasure` will do. `content` is valid at the project's `revision_id`."""

    tombstones: frozenset[bytes]
    finder: ErasedContentFinder
    content: ErasedContent
    revision_id: str
    selected_ids: set[int] | None
    decided_count: int  # erased items that have a decision
    backup_posts: Sequence[PostContent]  # erased, and now only in backups
    first_training_time: int | None
    same_text_ids: Sequence[int]  # retained
    undated_count: int  # retained, since `before` cannot apply to them
    unknown_source_ids: Sequence[str]  # in neither the project nor a backup

    @property
    def removes_content(self) -> bool:
        return bool(self.content or self.backup_posts)

    @property
    def blocks_unknown_ids(self) -> bool:
        return not self.tombstones.isdisjoint(map(build_id_tombstone, self.unknown_source_ids))

    def to_json(self) -> dict[str, object]:
        return {
            "erased": len(self.content.item_ids),
            "labelled": self.decided_count,
            "quotations": len(self.content.quoting_ids),
            "only_in_backups": len(self.backup_posts),
            "same_text_kept": len(self.same_text_ids),
            "undated_kept": self.undated_count,
            "unknown_ids": list(self.unknown_source_ids),
        }


def plan_erasure(
    project: Project, request: ErasureRequest, progress: ProgressCallback = ignore_progress
) -> ErasurePlan:
    request.validate_conditions()
    selector = _PostSelector(request)
    if request.item_ids is not None:
        for item_id, post in project.read(deletion.read_posts, request.item_ids).items():
            selector.select_post(post)
            selector.selected_ids.add(item_id)
    else:
        scanner = PostScanner()
        project.read(scanner.visit_posts, selector.visit_project_post, progress)
        visit_backup = partial(
            scanner.visit_posts, visit=selector.visit_backup_post, progress=progress
        )
        for path in _find_backup_paths(project):
            derived_files.read_backup(path, visit_backup)
        selector.select_source_ids()
    if selector.texts:
        project.read(PostScanner().visit_posts, selector.visit_for_same_text, progress)
    return plan_selection(project, selector.selection, progress)


class _PostSelector:
    """Builds the `ErasureSelection` for a request from the posts of one or more files."""

    def __init__(self, request: ErasureRequest) -> None:
        self.selected_ids: set[int] = set()
        self.selection = ErasureSelection(selected_ids=self.selected_ids)
        self.texts: set[str] = set()  # of the selected posts, without retweet markers
        self._request = request
        self._found_source_ids: set[str] = set()
        # With no other condition, the words select a text, whoever posts it.
        self._selects_texts = (
            request.query is not None and not request.source_ids and request.before is None
        )

    def select_post(self, post: PostContent) -> None:
        scope = TombstoneScope.ANY_POST if self._selects_texts else None
        self.selection.tombstones.update(build_tombstones(post, scope))
        self.texts.add(text := strip_retweet_markers(canonicalise_text(post.text)))
        if self._request.include_same_text:
            self._select_text(text, TombstoneScope.ANY_POST)

    def _select_text(self, text: str, scope: TombstoneScope) -> None:
        self.selection.tombstones.update(build_tombstones(PostContent(text), scope))

    def visit_project_post(self, item_id: int, post: PostContent) -> None:
        request = self._request
        if self._select_if_matching(post):
            self.selected_ids.add(item_id)
        elif (
            post.time is None
            and not request.matches_time(post)
            and request.matches_source_id(post)
            and request.matches_text(post.text)
        ):
            self.selection.undated_ids.append(item_id)

    def visit_backup_post(self, item_id: int, post: PostContent) -> None:
        self._select_if_matching(post)

    def _select_if_matching(self, post: PostContent) -> bool:
        """Select `post` or its context if it matches. Return whether `post` was selected."""
        request = self._request
        if not request.matches_source_id(post):
            return False
        if request.source_ids and post.source_id:
            self._found_source_ids.add(post.source_id)
        if not request.matches_time(post):
            return False
        if request.query is not None and post.context and request.matches_text(post.context):
            scope = TombstoneScope.ANY_POST if self._selects_texts else TombstoneScope.REPOSTS
            self._select_text(post.context, scope)
        if is_match := request.matches_text(post.text):
            self.select_post(post)
        return is_match

    def select_source_ids(self) -> None:
        """Block the requested ids whose text is unknown or may be edited."""
        request, unknown_ids = self._request, self._request.source_ids - self._found_source_ids
        self.selection.unknown_source_ids = sorted(unknown_ids)
        if request.query is None and request.before is None:
            self.selection.tombstones.update(
                build_id_tombstone(source_id)
                for source_id in request.source_ids
                if source_id in unknown_ids or len(source_id) >= MIN_UNIQUE_ID_LENGTH
            )

    def visit_for_same_text(self, item_id: int, post: PostContent) -> None:
        """Note `post` if it is not selected, but it or its context contains a selected text."""
        if item_id in self.selected_ids:
            return
        text = canonicalise_text(post.text)
        if strip_retweet_markers(text) in self.texts or self._contains_selected_text(text):
            self.selection.same_text_ids.append(item_id)
            if self._request.include_same_text:
                self.selection.tombstones.update(build_tombstones(post))
        if post.context and self._contains_selected_text(canonicalise_text(post.context)):
            self._select_text(post.context, TombstoneScope.REPOSTS)

    @cached_property
    def _embedded_texts(self) -> list[str]:
        if len(self.texts) > MAX_EMBEDDED_TEXT_COUNT:
            return []
        return [text for text in self.texts if len(text.split()) >= MIN_EMBEDDED_WORD_COUNT]

    def _contains_selected_text(self, canonical_text: str) -> bool:
        return any(map(canonical_text.__contains__, self._embedded_texts))


def _find_backup_paths(project: Project) -> list[Path]:
    files = project.read(derived_files.find_derived_files, project.file_id, project.path)
    return files.backup_paths


def plan_selection(
    project: Project, selection: ErasureSelection, progress: ProgressCallback = ignore_progress
) -> ErasurePlan:
    """Return the plan for storing the tombstones of `selection` in `project`."""
    revision_id = project.get_revision_ids()[-1]
    content = ErasedContent()
    training_times: list[int | None] = []
    backup_posts: list[PostContent] = []
    finder = ErasedContentFinder(selection.tombstones)
    if selection.tombstones:
        content = project.read(finder.find_content, progress)
        training_times.append(project.read(deletion.find_first_training_time, content.item_ids))
        listed_hashes = set(map(hash, project.read(deletion.read_erased_texts, content)))
        for path in _find_backup_paths(project):
            read_backup = partial(derived_files.read_backup, path)
            backup_content = read_backup(partial(finder.find_content, progress=progress))
            if not backup_content:
                continue
            ids = backup_content.item_ids
            training_times.append(read_backup(partial(deletion.find_first_training_time, ids=ids)))
            for post in (
                read_backup(partial(deletion.read_erased_texts, content=backup_content)) or ()
            ):
                if hash(post) not in listed_hashes:
                    listed_hashes.add(hash(post))
                    backup_posts.append(post)
    erased_ids = set(content.item_ids)
    return ErasurePlan(
        tombstones=frozenset(selection.tombstones),
        finder=finder,
        content=content,
        revision_id=revision_id,
        selected_ids=selection.selected_ids,
        decided_count=project.read(deletion.count_decided_items, erased_ids),
        backup_posts=backup_posts,
        first_training_time=min(
            (time for time in training_times if time is not None), default=None
        ),
        same_text_ids=[item_id for item_id in selection.same_text_ids if item_id not in erased_ids],
        undated_count=len(set(selection.undated_ids) - erased_ids),
        unknown_source_ids=selection.unknown_source_ids,
    )


def iter_project_posts(project: Project, ids: Iterable[int]) -> Iterator[PostContent]:
    for batch in batched(ids, _PREVIEW_BATCH_SIZE, strict=False):
        yield from project.read(deletion.read_posts, batch).values()


def get_day_start(project: Project, day: date) -> int:
    """Return the Unix time at which `day` starts in the time zone of `project`."""
    return int(datetime(day.year, day.month, day.day, tzinfo=project.time_zone).timestamp())
