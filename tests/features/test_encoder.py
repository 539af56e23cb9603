import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from features.builders import dense, fitted, graph_of, mixed_table, set_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from foveal.errors import InputError
from foveal.features.encoder import FeatureEncoder
from foveal.features.values import UnreadValuesWarning
from foveal.graph.graph import numbered_ids
from foveal.graph.pair_set import PairSet

TABLE = mixed_table()


def test_each_kind_and_what_is_left_out():
    encoder = fitted(graph_of(TABLE, ignore=("PLAN",)), exclude=[" active"])
    assert encoder.kinds == {
        "amount": "number", "active": "ignored", "plan": "ignored", "joined": "date",
        "note": "text", "tags": "list", "place": "vector", "token": "id", "site": "constant",
    }  # fmt: skip
    assert [note.split("'")[1] for note in encoder.notes] == ["site", "token"]
    x = encoder.encode(graph_of(TABLE.drop("plan", "active", "token"))).x
    assert x.shape == (60, 2 + 5 + 8 + 6 + 2) == (60, encoder.width)
    assert x.dtype == np.float32 and x.flags.c_contiguous


def test_use_keeps_an_id_but_never_a_target():
    encoder = fitted(graph_of(TABLE, use=("token", "plan")), exclude=["plan"])
    assert (encoder.kinds["token"], encoder.kinds["plan"]) == ("category", "ignored")


def test_order_headers_and_other_rows_do_not_matter():
    order = np.random.default_rng(1).permutation(len(TABLE))
    shuffled = TABLE[order].select(TABLE.columns[::-1])
    encoder = fitted(graph_of(TABLE))
    assert json.dumps(fitted(graph_of(shuffled)).to_json()) == json.dumps(encoder.to_json())
    whole = dense(encoder, graph_of(TABLE))
    renamed = shuffled.rename(lambda name: f" {name.upper()}").with_columns(extra=1)
    assert_array_equal(dense(encoder, graph_of(renamed)), whole[order])
    for row in (0, 3, 11):
        assert_array_equal(dense(encoder, graph_of(TABLE[[row]])), whole[[row]])


@pytest.mark.parametrize(
    "spelling",
    [
        pl.col("amount").cast(pl.String).fill_null("N/A"),
        pl.col("amount").cast(pl.String).str.replace(".", ",", literal=True) + " €",
        pl.col("amount").fill_null(np.nan),
        pl.col("active").cast(pl.Int8),
        pl.col("active").replace_strict({True: "YES", False: "no"}),
        pl.col("plan").str.to_uppercase() + " ",
        pl.col("plan").cast(pl.Categorical),
        pl.col("joined").dt.strftime("%d/%m/%Y"),
        pl.col("joined").dt.strftime("%b %d, %Y"),
        pl.col("joined").cast(pl.Datetime("ns")),
        pl.col("tags").list.join("|"),
        pl.col("tags").list.join(", "),
        ("['" + pl.col("tags").list.join("', '") + "']").alias("tags"),
        ("{" + pl.col("place").cast(pl.List(pl.String)).list.join(",") + "}").alias("place"),
        pl.col("place").list.to_array(2),
    ],
)
def test_typed_and_written_values_encode_alike(spelling):
    clean, other = graph_of(TABLE), graph_of(TABLE.with_columns(spelling))
    encoder = fitted(clean)
    assert_array_equal(dense(encoder, other), dense(encoder, clean))
    assert_array_equal(dense(fitted(other), clean), dense(encoder, clean))


def test_numbered_categories_match_in_any_type():
    encoder = fitted(graph_of({"shop": pl.Series(["1", "2", "03"], dtype=pl.Categorical)}))
    for values in ([3, 1], [3.0, 1.0], ["3.0", "1"]):
        assert dense(encoder, graph_of({"shop": values})).tolist() == [[0, 0, 1], [1, 0, 0]]


def test_nothing_is_learned_from_other_rows_or_their_edges():
    def build(table, outer_weight):
        on_edges = {"weight": [1.5, 2.5, 4.0, outer_weight]}
        matrix = np.arange(60, dtype=np.float32)[:, None]
        matrix[40:] *= outer_weight
        edges = [(0, 1), (1, 2), (2, 3), (3, 50)]
        return graph_of(table, edges=edges, on_edges=on_edges, matrix=matrix)

    changed = pl.concat([TABLE[:40], mixed_table(20, seed=5).with_columns(plan=pl.lit("new"))])
    assert fitted(build(TABLE, 1.0), range(40)) == fitted(build(changed, 1e9), range(40))
    assert fitted(build(TABLE, 1.0)) != fitted(build(changed, 1e9))


def test_numbers_are_robust_to_scale_outliers_and_gaps():
    values = np.array([1.0, 2, 3, 4, 1e30, np.nan])
    x = dense(fitted(graph_of({"x": values})), graph_of({"x": [3.0, np.nan, np.inf, -1e300]}))
    assert x.tolist() == [[0, 0], [0, 1], [5, 0], [-5, 0]]
    normal = np.random.default_rng(0).normal(size=5000)
    for scale, shift in ((1e-9, 0), (1e6, 1e12)):
        graph = graph_of({"x": normal * scale + shift})
        assert_allclose(dense(fitted(graph), graph)[:, 0], 5 * np.tanh(normal / 5), atol=0.1)
    skewed = graph_of({"x": np.exp(3 * normal)})
    assert np.corrcoef(dense(fitted(skewed), skewed)[:, 0], normal)[0, 1] > 0.97


@pytest.mark.parametrize("rows", [range(30), range(31)])
def test_a_stray_value_is_a_gap_and_is_named(rows):
    graph = graph_of({"age": [*map(str, [20, 30, 40] * 10), "4O"]})
    encoder = fitted(graph, rows)
    with pytest.warns(UnreadValuesWarning, match=r"column 'age' has '4O' \(node '30'\)"):
        x = dense(encoder, graph)
    gap = dense(encoder, graph_of({"age": [None]}))
    assert encoder.kinds == {"age": "number"}
    assert_array_equal(x[-1:], gap)
    with pytest.raises(InputError, match=r"'red'.*not a number"):
        encoder.encode(graph_of({"age": ["red", "blue", "7"]}))


def test_the_fitted_spelling_settles_later_ambiguous_values():
    table = {"on": ["13/01/2024", "02/03/2024", "20/06/2024"], "sum": ["0,5", "1.200", "3"]}
    encoder = fitted(graph_of(table))
    meant = dense(encoder, graph_of({"on": ["2024-03-02"], "sum": [1200]}))
    assert_array_equal(dense(encoder, graph_of(pl.DataFrame(table)[[1]])), meant)
    # A later file's own evidence comes first.
    american = graph_of({"on": ["03/02/2024", "01/13/2024"], "sum": ["1,200", "0.5"]})
    assert_array_equal(dense(encoder, american)[:1], meant)


def test_ambiguous_dates_stop_the_fit_unless_the_file_settles_them():
    dates = ["01/02/2024", "03/04/2024", "05/04/2024"]
    with pytest.raises(InputError, match=r"'01/02/2024' \(node '0' and 2 more\).*--date-order"):
        fitted(graph_of({"on": dates}))
    assert fitted(graph_of({"on": [*dates, "25/04/2024"]}), range(3)).kinds == {"on": "date"}


def test_unseen_and_rare_categories():
    few = fitted(graph_of({"c": ["a", "b", None]}))
    later = graph_of({"c": ["new", "B", "None"]})
    assert dense(few, later).tolist() == [[0, 0, 0], [0, 0, 1], [1, 0, 0]]
    many = fitted(graph_of({"c": ["a", "b"] * 30 + [f"rare{i}" for i in range(40)]}))
    later = graph_of({"c": ["new", "rare1", "a"]})
    assert dense(many, later).tolist() == [[0, 0, 1], [0, 0, 1], [1, 0, 0]]


def test_text_matches_scikit_learn_and_is_sparse_when_wide():
    random = np.random.default_rng(0)
    texts = [" ".join(f"Wörd{n}," for n in random.integers(0, 300, 12)) for _ in range(200)]
    encoder = fitted(graph_of({"text": texts}), range(150))
    x = encoder.encode(graph_of({"text": texts})).x
    oracle = TfidfVectorizer(min_df=2, sublinear_tf=True).fit(texts[:150]).transform(texts)
    assert isinstance(x, sparse.csr_array) and x.dtype == np.float32
    assert_allclose(x.toarray(), oracle.toarray(), atol=1e-6)
    assert encoder.encode(graph_of({"text": [None]})).x.nnz == 0


def test_lists_and_vectors():
    encoder = fitted(graph_of({"tags": ["a;b", "b", "a", "b;a"]}))
    later = graph_of({"tags": [["b", "new", "b"], [], None]})
    assert_allclose(dense(encoder, later), [[0, 1, np.log(4)], [0, 0, 0], [0, 0, 0]])
    ragged = graph_of({"v": [[0.5, 1.5], [2.5]]})
    assert dense(fitted(ragged), ragged).tolist() == [[2, 1, 0.5, 1.5], [1, 2.5, 2.5, 2.5]]
    with pytest.raises(InputError, match="not a list of 2 numbers"):
        fitted(graph_of({"v": [[0.5, 1.0], [1.5, 0.0]]})).encode(graph_of({"v": [[1.0, 2, 3]]}))


def test_missing_columns_are_named():
    encoder = fitted(graph_of(TABLE))
    with pytest.raises(InputError, match=r"nodes\.csv: .* node columns 'amount', 'plan'"):
        encoder.encode(graph_of(TABLE.drop("amount", "plan")))


def test_a_sparse_matrix_is_kept_and_padded_or_cut():
    matrix = sparse.csr_array(np.array([[0, 700, 0], [1, 0, 2]], np.float32))
    encoder = fitted(graph_of(matrix=matrix))
    assert isinstance(encoder.encode(graph_of(matrix=matrix)).x, sparse.csr_array)
    assert dense(encoder, graph_of(matrix=matrix[:, :2])).tolist() == [[0, 700, 0], [1, 0, 0]]
    wider = sparse.hstack([matrix, matrix], format="csr")
    assert_array_equal(dense(encoder, graph_of(matrix=wider)), matrix.toarray())
    assert wider.shape == (2, 6)


def test_a_dense_matrix_is_scaled_only_where_it_must_be():
    matrix = np.array([[0, 0.5, 1000], [1, np.nan, 2000], [1, -2, 3000]], np.float32)
    encoder = fitted(graph_of(matrix=matrix))
    z = 5 * np.tanh(1.349 / 5)
    meant = [[0, 0.5, -z, 0], [1, 0, 0, 1], [1, -2, z, 0]]
    assert_allclose(dense(encoder, graph_of(matrix=matrix)), meant, rtol=1e-6)
    assert matrix[0, 2] == 1000
    wild = graph_of(matrix=np.array([[1e30, np.inf, 2000]], np.float32))
    assert dense(encoder, wild).tolist() == [[100, 0, 0, 1]]
    with pytest.raises(InputError, match="have 2 columns, but the model was fitted on 3"):
        encoder.encode(graph_of(matrix=matrix[:, :2]))
    with pytest.raises(InputError, match="--features"):
        encoder.encode(graph_of(size=3))


def test_a_set_learns_from_its_chosen_graphs():
    union = graph_of(
        {"kind": ["C", "O", "C", "S"]},
        edges=[(0, 1), (2, 3)],
        on_edges={"kind": ["single", "double"]},
        use=("kind",),
    )
    graphs = set_of(union, [2, 2], {"kind": ["acid", "base"], "y": [0, 1]})
    encoder = fitted(graphs, [0], exclude=["y"])
    encoded = encoder.encode(graphs)
    assert encoded.x.tolist() == [[1, 0], [0, 1], [1, 0], [0, 0]]
    assert encoded.edge_attr.tolist() == encoded.item_x.tolist() == [[1], [0]]
    assert list(encoder.kinds) == ["kind", "y", "node.kind", "edge.kind"]


def test_pairs_use_every_node_and_an_edgeless_graph_needs_no_edge_columns():
    graph = graph_of({"c": list("abc")}, edges=[(0, 1), (1, 2)], on_edges={"w": [2.0, 3.0]})
    table = pl.DataFrame({"met": [True, False, None]})
    pairs = PairSet(numbered_ids(3), graph, np.array([[0, 1], [1, 0], [0, 2]]), table)
    encoder = fitted(pairs, [0, 1])
    encoded = encoder.encode(replace(pairs, graph=graph_of({"c": list("abc")})))
    assert_array_equal(encoded.x, np.eye(3))
    assert encoded.item_x.tolist() == [[1], [0], [0]]
    assert encoded.edge_attr.shape == (0, 1)


def test_damaged_state_is_refused():
    state = fitted(graph_of(TABLE)).to_json()
    for column in state["nodes"]:
        for key in column.keys() - {"name"}:
            damaged = {name: value for name, value in column.items() if name != key}
            with pytest.raises((KeyError, TypeError, ValueError)):
                FeatureEncoder.from_json(state | {"nodes": [damaged]})
    with pytest.raises(ValueError, match="not a scale"):
        amount = state["nodes"][1] | {"scale": {"centre": 0, "spread": 0}}
        FeatureEncoder.from_json(state | {"nodes": [amount]})
