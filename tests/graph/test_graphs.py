import networkx as nx
import numpy as np
import polars as pl
import pytest
from samples import shape_graphs
from scipy import sparse

import foveal
from foveal.graph import perturbations
from foveal.graph.links import sample_non_links, without_pairs
from foveal.graph.parts import parts_of


def edges_of(graph):
    ends = zip(graph.ids[graph.links.rows], graph.ids[graph.links.indices], strict=True)
    return [pair if graph.directed else tuple(sorted(pair)) for pair in ends]


@pytest.mark.parametrize("directed", [False, True])
def test_a_subgraph_keeps_each_edge_with_its_columns(directed):
    edges = pl.DataFrame({"source": list("abcda"), "target": list("bcaaa"), "w": [1, 2, 3, 4, 5]})
    graph = foveal.read(pl.DataFrame({"id": list("abcd")}), edges=edges, directed=directed)
    part = graph.subgraph(np.array([2, 1, 0]))
    whole = dict(zip(edges_of(graph), graph.edge_table["w"], strict=True))
    assert dict(zip(edges_of(part), part.edge_table["w"], strict=True)) == {
        pair: weight for pair, weight in whole.items() if "d" not in pair
    }


def test_a_set_may_be_resampled():
    graphs = shape_graphs(6)
    taken = graphs[[4, 1, 4]]
    assert taken.ids.to_list() == ["g4", "g1", "g4"]
    for ours, number in zip(taken.to_pyg(), [4, 1, 4], strict=True):
        assert ours.edge_index.equal(graphs.to_pyg()[number].edge_index)


def test_no_edge_joins_two_parts_and_none_is_a_scrap():
    pieces = [nx.path_graph(size) for size in (3, 50, 1, 1, 30, 25, 4, 4, 4)]
    links = foveal.read(nx.disjoint_union_all(pieces)).links
    parts = parts_of(links, 20)
    assert (parts[links.rows] == parts[links.indices]).all()
    assert sorted(np.bincount(parts)) == [30, 42, 50]


def test_sampled_non_links_are_distinct_non_edges():
    graph = foveal.read(nx.gnm_random_graph(30, 150, seed=0))
    links = np.column_stack([graph.links.rows, graph.links.indices])
    sampled = sample_non_links(graph, links, 150, np.arange(30), np.random.default_rng(0))
    found = {frozenset(pair) for pair in sampled.tolist()}
    assert len(found) == 150
    assert all(len(pair) == 2 for pair in found)
    assert not found & {frozenset(pair) for pair in links.tolist()}
    assert without_pairs(graph, links[:10, ::-1]).num_edges == 140


@pytest.fixture
def plain():
    rng = np.random.default_rng(0)
    x = sparse.csr_array((rng.random((400, 3)) < [0.05, 0.5, 0.9]).astype(np.float32))
    edges = pl.DataFrame(
        list(nx.gnm_random_graph(400, 800, seed=0).edges), ["source", "target"], orient="row"
    )
    return foveal.read(pl.DataFrame({"id": range(400), "y": [1] * 400}), edges=edges, features=x)


def test_noise_nodes_follow_each_columns_marginal(plain):
    noisy = perturbations.noise_nodes(plain, 2, np.random.default_rng(0))
    assert len(noisy) == 1200
    assert noisy.num_edges == pytest.approx(2400, abs=15)
    assert noisy.table["y"].null_count() == 800
    assert noisy.matrix[400:].mean(axis=0) == pytest.approx(plain.matrix.mean(axis=0), abs=0.06)


def test_stretching_turns_each_edge_into_a_path(plain):
    noisy = perturbations.stretched(plain, 2, np.random.default_rng(0))
    degrees = noisy.neighbours[0].degrees
    assert len(noisy) - 400 == pytest.approx(1600, rel=0.1)
    assert (degrees[:400] == plain.neighbours[0].degrees).all()
    assert (degrees[400:] == 2).all()


def test_false_links_keep_the_true_ones(plain):
    noisy = perturbations.false_links(plain, 1, np.random.default_rng(0))
    assert set(edges_of(plain)) < set(edges_of(noisy))
    assert noisy.num_edges == pytest.approx(1600, abs=25)
