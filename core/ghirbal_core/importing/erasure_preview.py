"""Presenting an erasure plan: its posts, and a summary of what it removes and passes over."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from ghirbal_core.importing.erasure_plan import ErasurePlan, iter_project_posts
from ghirbal_core.project.project import Project
from ghirbal_resources.messages import Message

MAX_LISTED_IDS = 10


class ErasureEffect(StrEnum):
    """What happens to a post. The values are printed."""

    COPY = "copy"  # erased as a copy or retweet of a selected post
    QUOTATION = "quotation"  # retained, without the text that it quotes
    BACKUP = "backup"  # erased, and now only in a backup
    SELECTED = "erased"
    RETAINED = "kept"  # another post with a selected post's text


@dataclass(frozen=True)
class ErasurePreviewRow:
    """For `ErasureEffect.QUOTATION`, `text` is the quoted text."""

    effect: ErasureEffect
    text: str
    source_id: str | None
    time: int | None

    def to_json(self) -> dict[str, object]:
        return {"effect": self.effect.value, "id": self.source_id, "text": self.text}


def iter_preview_rows(project: Project, plan: ErasurePlan) -> Iterator[ErasurePreviewRow]:
    """Yield every post that `plan` affects, then those that it retains despite their text.

    Posts that the user did not select come first, since a long selection would hide them.
    """

    def iter_rows(effect: ErasureEffect, ids: Iterable[int]) -> Iterator[ErasurePreviewRow]:
        for post in iter_project_posts(project, ids):
            text = post.context if effect is ErasureEffect.QUOTATION else post.text
            yield ErasurePreviewRow(effect, text or "", post.source_id, post.time)

    erased_ids = set(plan.content.item_ids)
    selected_ids = erased_ids if plan.selected_ids is None else erased_ids & plan.selected_ids
    yield from iter_rows(ErasureEffect.COPY, sorted(erased_ids - selected_ids))
    yield from iter_rows(ErasureEffect.QUOTATION, plan.content.quoting_ids)
    for post in plan.backup_posts:
        yield ErasurePreviewRow(ErasureEffect.BACKUP, post.text, post.source_id, post.time)
    yield from iter_rows(ErasureEffect.SELECTED, sorted(selected_ids))
    yield from iter_rows(ErasureEffect.RETAINED, plan.same_text_ids)


def describe_plan(plan: ErasurePlan) -> list[Message]:
    messages = [
        Message(
            "Posts to erase: {count:,}. With a decision: {decided_count:,}.",
            count=len(plan.content.item_ids),
            decided_count=plan.decided_count,
        )
    ]
    if count := len(plan.content.quoting_ids):
        messages.append(Message("Posts that stay but lose a quotation: {count:,}.", count=count))
    if count := len(plan.backup_posts):
        messages.append(Message("Posts to erase that only backups hold: {count:,}.", count=count))
    return messages + describe_omissions(plan)


def describe_omissions(plan: ErasurePlan) -> list[Message]:
    """Return what `plan` leaves that the user may expect it to erase."""
    messages = []
    if count := len(plan.same_text_ids):
        messages.append(
            Message("Other posts with the same text, which stay: {count:,}.", count=count)
        )
    if count := plan.undated_count:
        messages.append(Message("Posts with no date, which stay: {count:,}.", count=count))
    if count := len(plan.unknown_source_ids):
        ids = ", ".join(plan.unknown_source_ids[:MAX_LISTED_IDS]) + "…" * (count > MAX_LISTED_IDS)
        messages.append(Message("Ids that no post has ({count:,}): {ids}", count=count, ids=ids))
        if plan.blocks_unknown_ids:
            messages.append(Message("A post that arrives later with one of them is refused."))
    return messages
