"""Task templates. Each has an initial task and the classifiers that its paper compares."""

from dataclasses import dataclass

from ghirbal_models.task import Task
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError, Message


@dataclass(frozen=True)
class TaskTemplate:
    title: Message
    task: Task
    classifiers: tuple[str, ...]


NEURAL_CLASSIFIERS = ("BiLSTM", "LSTM", "CNN", "stacked LSTM")
SENTENCE_STYLE = "sentence style"
_OFFENCE_LABELS = ("bullying", "racism", "nazism", "violent")
_STANCE_LABELS = ("agree", "disagree", "discuss")

KAZAKH_TEMPLATE = TaskTemplate(
    Message("Offensive comments in Kazakh"),
    Task("kazakh", ("neutral", *_OFFENCE_LABELS), _OFFENCE_LABELS, "kk", "Cyrillic"),
    (
        *("BiLSTM", "LSTM", "CNN", "SVM", "k-NN", "naive Bayes"),
        *("decision tree", "random forest", "logistic regression"),
    ),
)
STANCE_TEMPLATE = TaskTemplate(
    Message("Stance in Persian"),
    Task(
        "persian-stance",
        ("unrelated", *_STANCE_LABELS),
        _STANCE_LABELS,
        "fa",
        "Arabic",
        TextForm.PAIR,
    ),
    ("stacked LSTM", "majority", "L1 logistic regression", "SVM", "random forest", "naive Bayes"),
)
NATIVE_WRITING_TEMPLATE = TaskTemplate(
    Message("Native or non-native writing"),
    Task(
        "native-writing", ("native", "non-native"), ("non-native",), "he", "Hebrew", TextForm.ESSAY
    ),
    (SENTENCE_STYLE, "SVM"),
)
TEMPLATES = {
    template.task.name: template
    for template in (KAZAKH_TEMPLATE, STANCE_TEMPLATE, NATIVE_WRITING_TEMPLATE)
}


def get_template(name: str) -> TaskTemplate:
    if name not in TEMPLATES:
        raise GhirbalError(
            "There is no template called “{name}”. The templates are: {names}.",
            name=name,
            names=", ".join(TEMPLATES),
        )
    return TEMPLATES[name]


def is_author_profiling_task(task: Task) -> bool:
    """Return whether `task` predicts an author's first language, which is never reported per
    account.
    """
    return task.name == NATIVE_WRITING_TEMPLATE.task.name


def get_classifier_names(task: Task) -> tuple[str, ...]:
    """Return the classifiers of the template of `task`; a custom task uses the most similar one."""
    default_template = STANCE_TEMPLATE if task.form is TextForm.PAIR else KAZAKH_TEMPLATE
    return TEMPLATES.get(task.name, default_template).classifiers
