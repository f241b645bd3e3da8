"""The FNC-1 stance score."""

from ghirbal_models.task import Task
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.scores import IntArray


def compute_fnc1_score(task: Task, labels: IntArray, predictions: IntArray) -> float | None:
    """Return the FNC-1 score over its maximum: 0.25 for relatedness, plus 0.75 for the stance.

    Return None unless `task` has the pair form and a label named "unrelated".
    """
    label_names = [label.casefold() for label in task.labels]
    if task.form is not TextForm.PAIR or "unrelated" not in label_names:
        return None
    is_related = labels != label_names.index("unrelated")

    def compute_points(y_pred: IntArray) -> float:
        is_relatedness_correct = (y_pred != label_names.index("unrelated")) == is_related
        return float(
            0.25 * is_relatedness_correct.sum() + 0.75 * (is_related & (y_pred == labels)).sum()
        )

    return compute_points(predictions) / compute_points(labels)
