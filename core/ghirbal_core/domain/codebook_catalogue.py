"""The codebooks of the built-in tasks and of plain label lists, and the monitoring codebook."""

import json
from dataclasses import replace
from functools import cache

from ghirbal_core.domain.codebook import Codebook, Option, Question
from ghirbal_core.domain.codebook_format import parse_codebook_toml
from ghirbal_core.domain.decisions import LABEL_QUESTION
from ghirbal_models.normalise import normalise
from ghirbal_models.task import BUILT_IN_TASKS, HATE, Task
from ghirbal_resources import RESOURCES_DIRECTORY

# A flagged label starts from the gravest signal of which its normalised name contains a stem.
_NAME_STEMS_BY_SIGNAL = {
    "threat": ("threat", "incit", "violen", "danger", "تهديد", "تحريض", "عنف", "وعيد"),
    "hate": ("hate", "hatred", "racis", "sectarian", "sexis", "كراهي", "عنصري", "طائفي", "تمييز"),
    "insult": (
        "insult",
        "abus",
        "offens",
        "obscen",
        "profan",
        "مسيء",
        "إساء",
        "إهان",
        "شتيم",
        "شتم",
    ),
}


@cache
def load_codebook_resource(name: str) -> Codebook:
    """Return a bundled codebook. A target with no keywords gets those of the bundled word list."""
    text = (RESOURCES_DIRECTORY / "codebooks" / f"{name}.toml").read_text(encoding="utf-8")
    words_path = RESOURCES_DIRECTORY / "words" / "targets.json"
    keywords = {
        target: tuple(entry.partition("/")[0] for entry in entries)
        for target, entries in json.loads(words_path.read_text(encoding="utf-8")).items()
    }
    label_question, targets = parse_codebook_toml(text).questions
    claimed_words = {word for option in targets.options for word in option.keywords}
    options = tuple(
        replace(
            option,
            keywords=option.keywords
            or tuple(word for word in keywords.get(option.id, ()) if word not in claimed_words),
        )
        for option in targets.options
    )
    return Codebook((label_question, replace(targets, options=options)))


def get_monitoring_codebook() -> Codebook:
    return load_codebook_resource("monitoring")


def _infer_signal(label: str) -> str | None:
    name = f"{label.casefold()} {normalise(label)}"
    return next(
        (
            signal
            for signal, stems in _NAME_STEMS_BY_SIGNAL.items()
            if any(
                stem in name or (not stem.isascii() and normalise(stem) in name) for stem in stems
            )
        ),
        None,
    )


def build_task_codebook(task: Task) -> Codebook:
    """Return the codebook of a project that was created from `task` alone."""
    has_signals = task.language == HATE.language and task.has_same_preprocessing(HATE)
    options = tuple(
        Option(
            label,
            key=task.keys[index] if task.keys else "",
            is_flagged=label in task.flagged,
            signal=_infer_signal(label) if has_signals and label in task.flagged else None,
        )
        for index, label in enumerate(task.labels)
    )
    question = Question(LABEL_QUESTION, options=options)
    if task not in BUILT_IN_TASKS.values():
        return Codebook((question,))
    return load_codebook_resource(task.name)
