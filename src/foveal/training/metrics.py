"""The figures that people read. One that the rows cannot define is left out.

scikit-learn is imported where it is used, because prediction needs none of this.
"""

import numpy as np

from foveal.graph.arrays import Bools, Floats, Ints

_BINS = 15


def of_classes(probabilities: Floats, y: Ints, predicted: Ints | None = None) -> dict[str, float]:
    from sklearn.metrics import f1_score

    predicted = probabilities.argmax(1) if predicted is None else predicted
    figures = {"accuracy": float((predicted == y).mean())}
    if probabilities.shape[1] > 2:
        return figures | {"macro_f1": float(f1_score(y, predicted, average="macro"))}
    figures["f1"] = float(f1_score(y == 1, predicted == 1, zero_division=0))
    return figures | _of_ranking(probabilities[:, 1], y == 1)


def of_labels(probabilities: Floats, y: Floats, said: Bools | None = None) -> dict[str, float]:
    """Micro-F1 over all known cells; ranking figures are means over the targets."""
    from sklearn.metrics import f1_score

    known = ~np.isnan(y)
    truth, predicted = y[known] == 1, (probabilities > 0.5 if said is None else said)[known]
    figures = {
        "micro_f1": float(f1_score(truth, predicted, zero_division=0)),
        "accuracy": float((truth == predicted).mean()),
    }
    columns = zip(probabilities.T, y.T, known.T, strict=True)
    rankings = [_of_ranking(p[rows], labels[rows] == 1) for p, labels, rows in columns]
    defined = [ranking for ranking in rankings if ranking]
    for name in defined[0] if defined else ():
        figures[name] = float(np.mean([ranking[name] for ranking in defined]))
    return figures


def of_values(values: Floats, y: Floats) -> dict[str, float]:
    """Each figure is a mean over the targets that have labels."""
    present = ~np.isnan(y).all(0)
    errors, y = (values - y)[:, present], y[:, present]
    squared, variance = np.nanmean(errors**2, 0), np.nanvar(y, 0)
    figures = {
        "rmse": float(np.sqrt(squared).mean()),
        "mae": float(np.nanmean(np.abs(errors), 0).mean()),
    }
    # Not the variance, which rounding leaves just above zero for equal labels.
    if (varies := np.nanmax(y, 0) > np.nanmin(y, 0)).any():
        figures["r2"] = float((1 - squared[varies] / variance[varies]).mean())
    return figures


def of_alarms(said: Bools, positive: Bools) -> dict[str, float]:
    found, totals = (said & positive).sum(), {"precision": said.sum(), "recall": positive.sum()}
    return {name: float(found / total) for name, total in totals.items() if total}


def calibration_error(probabilities: Floats, y: Ints) -> float:
    """How far the likeliest class's probability is from its rate of being right.

    It is the mean gap over 15 bins of equal width, each weighted by its rows.
    """
    confidence, right = probabilities.max(1), probabilities.argmax(1) == y
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(y))


def _of_ranking(scores: Floats, positive: np.ndarray) -> dict[str, float]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    if positive.all() or not positive.any():
        return {}
    return {
        "roc_auc": float(roc_auc_score(positive, scores)),
        "average_precision": float(average_precision_score(positive, scores)),
    }
