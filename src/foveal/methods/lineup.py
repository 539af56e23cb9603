"""Which models `auto` tries. That depends on the data's size and on validation, never the clock."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from scipy import sparse

from foveal.training.options import Options
from foveal.training.problem import Problem

# What one recurrent model may cost, in multiplications.
_BUDGETS = {"low": 1e11, "medium": 2e12, "high": 3e13}
_FEWEST_EPOCHS = 30


class Entry(NamedTuple):
    name: str
    method: str
    changes: dict[str, Any]
    reads_graph: bool = True


def lineup(problem: Problem, options: Options, merits: Mapping[str, float]) -> Iterator[Entry]:
    """`merits` fills with the results of earlier entries. The user's own options win."""
    for entry in _entries(problem, options.effort, merits):
        names = options.given & {"epochs", "patience"} if entry.method == "trees" else options.given
        yield entry._replace(
            changes=entry.changes | {name: getattr(options, name) for name in names}
        )


def _entries(problem: Problem, effort: str, merits: Mapping[str, float]) -> Iterator[Entry]:
    inputs, outputs = problem.inputs, problem.task.outputs
    is_sparse, many_outputs = sparse.issparse(inputs.x), outputs > 32

    def recurrent(name: str, width: int, depth: int, most: int, **more: Any) -> Iterator[Entry]:
        step = 3 * width**2 * len(inputs.graph) + 8 * width * inputs.graph.num_edges
        epochs = min(most, int(_BUDGETS[effort] / (3 * depth * step)))
        if epochs >= _FEWEST_EPOCHS:
            sizes = {"width": width, "depth": depth, "epochs": epochs}
            yield Entry(name, "recurrent", sizes | more)

    noisy = (
        {"input_dropout": 0.6, "dropout": 0.5}
        if is_sparse
        else {"input_dropout": 0.0, "dropout": 0.2}
    )
    yield Entry("field", "field", {})
    yield Entry("mlp", "mlp", {}, reads_graph=False)
    yield from recurrent("recurrent", 64, 3, 300, **noisy)
    if effort == "low":
        return
    if not many_outputs:
        if not is_sparse:
            yield Entry("trees on the table", "trees", {"neighbours": False}, reads_graph=False)
        yield Entry("trees", "trees", {"width": 32 if is_sparse else 100})
    # Where reading every neighbour beats choosing a few, more depth or width tends to pay.
    if merits.get("recurrent", -9) > merits["field"] and not is_sparse:
        long = {"schedule": "cosine", "patience": 0}
        if many_outputs:
            yield from recurrent("wide recurrent", 256, 4, 200, dropout=0.0, rate=0.005, **long)
        else:
            yield from recurrent("deep recurrent", 32, 10, 400, dropout=0.1, **long)
