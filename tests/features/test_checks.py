import networkx as nx
import numpy as np
import polars as pl
import pytest
from features.builders import fitted, graph_of, mixed_table, set_of
from scipy import sparse

from foveal.features.checks import find_warnings
from foveal.features.summary import summarise
from foveal.features.targets import Targets
from foveal.graph.origin import Split

SIZE = 300
SPLIT = Split(np.arange(200), np.arange(200, 250), np.arange(250, SIZE))
RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(0, 2, SIZE)
NOISE = RANDOM.normal(size=SIZE)


def warnings_for(data, split=SPLIT):
    rows = None if split is None else split.train
    targets = Targets.fit(data.table, ["y"], rows, origin=data.origin)
    return find_warnings(data, targets, fitted(data, rows, ["y"]), split)


@pytest.mark.parametrize("y", [Y, np.sort(Y), NOISE])
@pytest.mark.parametrize("split", [SPLIT, None])
def test_sound_data_has_no_warnings(y, split):
    table = mixed_table(SIZE).with_columns(
        y=y, useful=y + np.random.default_rng(1).normal(size=SIZE)
    )
    order = np.random.default_rng(2).permutation(SIZE)
    assert warnings_for(graph_of(table), split and Split(*(order[rows] for rows in split))) == []


@pytest.mark.parametrize(
    ("y", "leak"),
    [
        (Y, np.where(Y, "closed", "open")),
        (Y, Y + NOISE / 20),
        (Y, np.where(Y, NOISE, np.nan)),
        (Y, [f"case {i} was {['fine', 'banned'][y]} today" for i, y in enumerate(Y)]),
        (NOISE, np.exp(NOISE) * 1000),
    ],
)
def test_a_column_that_gives_the_target_away(y, leak):
    (found,) = warnings_for(graph_of({"y": y, "leak": leak}))
    assert found.startswith("Column 'leak' alone predicts 'y'")


def test_a_matrix_that_holds_the_target():
    matrix = np.column_stack([NOISE, Y]).astype(np.float32)
    assert "Column 1 of the feature matrix" in warnings_for(graph_of({"y": Y}, matrix=matrix))[0]


def test_leaks_are_judged_without_test_labels():
    graph = graph_of({"y": np.concatenate([Y[:250], 1 - Y[250:]]), "leak": Y})
    assert len(warnings_for(graph)) == 1
    assert warnings_for(graph, None) == []


def test_small_unseen_and_oddly_named_classes():
    y = ["rare"] * 3 + ["a", "b"] * 148 + ["late"]
    unseen, small = warnings_for(graph_of({"y": y}))
    assert "No training row has the class 'late'" in unseen
    assert "missing from a part of the split: 'rare' (3)." in small
    assert "'late' (1), 'rare' (3)." in warnings_for(graph_of({"y": y}), None)[0]
    gap, alike = warnings_for(graph_of({"y": ["AA", "Aa", "NA"] * 100}))
    assert gap.startswith("'NA' counts as a class") and alike.startswith("'AA', 'Aa' count")
    (merged,) = warnings_for(graph_of({"y": ["cat", "dog", "cat", "Cat", "dog"] * 60}))
    assert merged.startswith("'Cat' in 'y' is read without regard to letter case")


def test_labels_dealt_by_a_usual_seed_are_no_leak():
    y = np.zeros(SIZE, int)
    y[np.random.default_rng(0).permutation(SIZE)[:60]] = 1
    assert warnings_for(graph_of({"y": y, "flag": Y}), None) == []


def test_nodes_that_copy_training_ones():
    rows = np.arange(SIZE)
    rows[[260, 270]] = 5, 6
    words = sparse.random_array((SIZE, 500), density=0.03, rng=0, format="csr", dtype=np.float32)
    for graph in (
        graph_of(mixed_table(SIZE)[rows].with_columns(y=Y)),
        graph_of({"y": Y}, matrix=words.sign()[rows]),
        graph_of({"y": Y}, matrix=words.toarray()[rows]),
    ):
        (found,) = warnings_for(graph)
        assert found.startswith(
            "2 of 50 test nodes duplicate a training one ('260' is the same as '5')"
        )


def test_nodes_that_merely_share_categories_are_no_copies():
    random = np.random.default_rng(7)
    columns = {name: random.choice(list("abcdefgh"), SIZE) for name in "uvw"}
    assert pl.DataFrame(columns).is_duplicated().sum() > 50
    assert warnings_for(graph_of(columns | {"y": Y})) == []


def test_graphs_that_copy_training_ones_in_another_node_order():
    paths = [[(0, 1), (1, 2), (2, 3)]] * 3
    shapes = [*paths, [(0, 1), (0, 2), (0, 3)], [(0, 2), (2, 3), (1, 3)]]
    edges = [(a + 4 * i, b + 4 * i) for i, shape in enumerate(shapes) for a, b in shape]
    union = graph_of({"atom": list("OCCC" "NCCC" "COCC" "OCCC" "CNCC")}, edges=edges)  # fmt: skip
    graphs = set_of(union, [4] * 5, {"y": [0, 1, 0, 1, 0]})
    (found,) = warnings_for(graphs, Split(np.arange(2), np.arange(0), np.arange(2, 5)))
    assert found.startswith("1 of 3 test graphs duplicate a training one ('4' is the same as '1')")


def test_the_summary_matches_networkx():
    drawn = nx.gnp_random_graph(SIZE, 0.008, seed=0)
    for name, values in (("y", Y), ("z", NOISE)):
        nx.set_node_attributes(drawn, dict(enumerate(values.tolist())), name)
    graph = graph_of({"y": Y, "z": NOISE}, edges=[*drawn.edges, (0, 0)])
    summary = summarise(graph, ["y"])
    assert summary["components"] == nx.number_connected_components(drawn)
    assert summary["largest_component"] == max(map(len, nx.connected_components(drawn)))
    assert (summary["isolated"], summary["self_loops"]) == (nx.number_of_isolates(drawn), 1)
    assert summary["degrees"]["max"] == max(degree for _, degree in drawn.degree)
    assert summary["target"]["classes"] == {"0": SIZE - Y.sum(), "1": Y.sum()}
    assert summary["target"]["homophily"] == pytest.approx(
        {
            "edge": np.mean([Y[a] == Y[b] for a, b in drawn.edges]),
            "adjusted": nx.attribute_assortativity_coefficient(drawn, "y"),
        }
    )
    correlation = nx.numeric_assortativity_coefficient(drawn, "z")
    assert summarise(graph, ["z"])["target"]["homophily"]["adjusted"] == pytest.approx(correlation)
