"""Classification of texts as Levantine or not."""

from collections.abc import Sequence

import numpy as np

from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.normalise import is_scorable, normalise
from ghirbal_models.utils.scores import BoolArray, TextFeatures
from ghirbal_resources.messages import GhirbalError

LEVANTINE_THRESHOLD = 0.5  # packs are calibrated to have their best F1 at this value


def get_levantine_mask(model: ScoringModel, features: TextFeatures) -> BoolArray:
    """Return which texts of `features` are Levantine.

    False for a text in another script, and for all texts if the pack has no dialect classifier.
    """
    probabilities = model.pack.levantine(features)
    if probabilities is None:
        return np.zeros(len(features), dtype=bool)
    scorable_flags = [is_scorable(text, model.pack.script) for text in features.texts]
    return np.asarray((probabilities >= LEVANTINE_THRESHOLD) & np.array(scorable_flags, dtype=bool))


def has_dialect_classifier(model: ScoringModel) -> bool:
    return model.pack.levantine(model.pack.compute_features([""], use_encoder=False)) is not None


def require_dialect_classifier(model: ScoringModel) -> None:
    if not has_dialect_classifier(model):
        raise GhirbalError(
            "The pack “{name}” cannot tell Levantine from other Arabic.", name=model.pack.name
        )


def detect_levantine_texts(model: ScoringModel, texts: Sequence[str]) -> BoolArray:
    """Return which raw `texts` are Levantine.

    Not cached, since rejected texts are never imported.
    """
    require_dialect_classifier(model)
    return get_levantine_mask(
        model, model.pack.compute_features([normalise(text) for text in texts], use_encoder=False)
    )
