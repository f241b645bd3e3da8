"""A project's masker, and a preview of what it changes."""

from dataclasses import dataclass

from ghirbal_core.masking.masker import TextMasker
from ghirbal_core.project.project import Project
from ghirbal_core.store.authors import get_author_names
from ghirbal_models.utils.scores import IntArray

PREVIEW_ITEM_COUNT = 1000


@dataclass(frozen=True)
class MaskingPreview:
    checked_count: int
    changed_texts: list[tuple[str, str]]  # each original text with its masked text


def build_project_masker(project: Project) -> TextMasker:
    """Return a masker that also knows the names of the authors in `project`."""
    return TextMasker(project.read(get_author_names))


def preview_masking(project: Project, ids: IntArray) -> MaskingPreview:
    """Mask the first `PREVIEW_ITEM_COUNT` items of `ids`, as an export of them would."""
    masker = build_project_masker(project)
    texts = [item.text for item in project.get_items(ids[:PREVIEW_ITEM_COUNT])]
    changed_texts = [
        (text, masked_text) for text in texts if (masked_text := masker.mask_text(text)) != text
    ]
    return MaskingPreview(len(texts), changed_texts)
