"""The scores of the texts that a reviewer saw last, or will see next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.utils.scores import Scores

MAX_TEXT_COUNT = 32
MIN_PREFETCHED_COUNT = 4


def _select_row(scores: Scores, row: int) -> Scores:
    rows = slice(row, row + 1)
    return replace(
        scores,
        probabilities=scores.probabilities[rows],
        draws=scores.draws[rows],
        risk=scores.risk[rows],
        spread=scores.spread[rows],
        predicted=scores.predicted[rows],
        queue=scores.queue[rows],
        member_probabilities={
            name: values[rows] for name, values in scores.member_probabilities.items()
        },
        signals=scores.signals[rows],
        answers={name: values[rows] for name, values in scores.answers.items()},
    )


class ScoreCache:
    """Holds the scores of one model. Thread-safe; concurrent calls may repeat work."""

    def __init__(self) -> None:
        self._entry: tuple[ScoringModel | None, dict[str, Scores]] = None, {}

    def get_scores(self, model: ScoringModel, model_inputs: Sequence[str]) -> list[Scores]:
        """Return one row of scores for each of `model_inputs`, scoring new texts in one call."""
        cached_model, cached_scores = self._entry
        scores_by_text = dict(cached_scores) if model is cached_model else {}
        if new_texts := [text for text in model_inputs if text not in scores_by_text]:
            scores = model.score_texts(new_texts)
            scores_by_text |= {text: _select_row(scores, row) for row, text in enumerate(new_texts)}
            self._entry = model, dict(list(scores_by_text.items())[-MAX_TEXT_COUNT:])
        return [scores_by_text[text] for text in model_inputs]

    def prefetch_scores(self, model: ScoringModel, model_inputs: Sequence[str]) -> list[Scores]:
        """Return the scores of at least the first `MIN_PREFETCHED_COUNT` of `model_inputs`.

        If any of those is new, all are scored, since a call costs more than a further text.
        """
        cached_model, cached_scores = self._entry
        cached_texts = list(takewhile(cached_scores.__contains__, model_inputs))
        if model is cached_model and len(cached_texts) >= MIN_PREFETCHED_COUNT:
            return [cached_scores[text] for text in cached_texts]
        return self.get_scores(model, model_inputs)
