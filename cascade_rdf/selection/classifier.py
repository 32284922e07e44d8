"""The logistic regression that tells eventful clips from nominal ones, and how well it does."""

from dataclasses import dataclass

import numpy as np

from cascade_rdf.errors import DataError
from cascade_rdf.selection.embeddings import Matrix

FOLDS = 5
#: The variance expected of a clip's log-odds. Tying the penalty to it suits any embedding's width.
LOG_ODDS_VARIANCE = 10.0
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Quality:
    """How well the classifier finds eventful clips among labelled ones that it has not seen."""

    precision: float
    recall: float
    roc_auc: float
    #: The eventful share of the labels, which is the precision of guessing.
    base_rate: float
    #: Whether eventful clips score significantly higher than nominal ones (Mann-Whitney).
    beats_chance: bool


def train(vectors: Matrix, eventful: Matrix) -> tuple[Matrix, float, Quality]:
    """The weights and offset that give a raw vector's log-odds, and their cross-validation."""
    from scipy.stats import mannwhitneyu
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import precision_score, recall_score, roc_auc_score
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    positives, negatives = int(eventful.sum()), int((~eventful).sum())
    if min(positives, negatives) < FOLDS:
        raise DataError(
            f"training needs {FOLDS} eventful and {FOLDS} nominal clips that have embeddings; "
            f"there are {positives} and {negatives}"
        )
    scaler = StandardScaler()
    regression = LogisticRegression(
        C=LOG_ODDS_VARIANCE / vectors.shape[1], class_weight="balanced", max_iter=1000
    )
    model = make_pipeline(scaler, regression)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    unseen = cross_val_predict(model, vectors, eventful, cv=folds, method="decision_function")
    test = mannwhitneyu(unseen[eventful], unseen[~eventful], alternative="greater")
    quality = Quality(
        precision=float(precision_score(eventful, unseen > 0, zero_division=0)),
        recall=float(recall_score(eventful, unseen > 0)),
        roc_auc=float(roc_auc_score(eventful, unseen)),
        base_rate=float(np.mean(eventful)),
        beats_chance=bool(test.pvalue < SIGNIFICANCE),
    )
    model.fit(vectors, eventful)
    weights = regression.coef_[0] / scaler.scale_
    return weights, float(regression.intercept_[0] - weights @ scaler.mean_), quality
