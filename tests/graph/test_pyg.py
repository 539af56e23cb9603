import numpy as np
import polars as pl
import pytest
import torch
from readers.views import columns_of, edge_values, edges_of
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset

from foveal import Graph, InputError, read


def path_graph(size, **attributes):
    starts = torch.arange(size - 1)
    one_way = torch.stack([starts, starts + 1])
    x = torch.arange(2.0 * size).reshape(size, 2)
    return Data(x=x, edge_index=torch.cat([one_way, one_way.flip(0)], dim=1), **attributes)


def dataset(graphs):
    collected = InMemoryDataset()
    collected._data, collected.slices = collected.collate(graphs)
    return collected


def test_one_graph_there_and_back():
    masks = dict(zip(("train_mask", "val_mask", "test_mask"), torch.eye(3).bool(), strict=True))
    edge_attr = torch.tensor([[5.0], [6], [5], [6]])
    data = path_graph(3, y=torch.tensor([1, 0, -1]), edge_attr=edge_attr, **masks)
    graph = read(data)
    assert columns_of(graph) == {"y": [1, 0, None]}
    assert edge_values(graph, "edge_attr") == {("0", "1"): 5, ("1", "2"): 6}
    assert [part.tolist() for part in graph.origin.folds["0"]] == [[0], [1], [2]]
    back, expected = graph.to_pyg(), data.sort()
    for key in expected.keys():  # noqa: SIM118
        assert torch.equal(back[key], expected[key]), key


@pytest.mark.parametrize("directed", [False, True])
def test_tables_out_and_back(directed):
    nodes = pl.DataFrame(
        {
            "id": ["b", "007", "c"],
            "size": ["1.5", "2", "3"],
            "sort": pl.Series(["10", "9", "10"], dtype=pl.Categorical),
            "note": ["free", "text", "here"],
            "secret": [7, 8, 9],
            "label": ["yes", None, "no"],
        }
    )
    edges = pl.DataFrame({"source": ["c", "b", "c"], "target": ["b", "007", "c"], "w": [1, 2, 3]})
    graph = read(nodes, edges=edges, target="label", ignore="secret", directed=directed)
    data = graph.to_pyg()
    assert data.x.tolist() == [[1.5, 0, 1], [2, 1, 0], [3, 0, 1]]
    assert data.y.tolist() == [1, -1, 0]
    assert data.num_edges == (3 if directed else 5)
    back = read(data)
    assert back.directed == directed
    assert edge_values(back, "edge_attr") == edge_values(graph, "w")


@pytest.mark.parametrize("collect", [list, Batch.from_data_list, dataset])
def test_many_graphs_there_and_back(collect):
    graphs = [path_graph(size, y=torch.tensor([[size, 0.5]])) for size in (3, 1, 2)]
    found = read(collect(graphs))
    assert found.offsets.tolist() == [0, 3, 4, 6]
    assert columns_of(found) == {"y_0": [3, 1, 2], "y_1": [0.5] * 3}
    for back, data in zip(found.to_pyg(), graphs, strict=True):
        for key in ("x", "y", "edge_index"):
            assert torch.equal(back[key], data.sort()[key]), key
    again = read(Batch.from_data_list(found[[2, 0]].to_pyg()))
    assert (again.ids.to_list(), again.union.num_edges) == (["2", "0"], 3)


def test_a_data_set_of_one_labelled_graph_is_that_graph():
    assert isinstance(read(dataset([path_graph(3, y=torch.tensor([0, 1, 0]))])), Graph)


def test_sparse_features_stay_sparse_and_edges_are_optional():
    graph = read(Data(x=torch.eye(3).to_sparse()))
    assert (graph.matrix.nnz, edges_of(graph)) == (3, set())
    assert np.array_equal(graph.to_pyg().x, np.eye(3))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (Data(x=torch.ones(2, 1), edge_index=torch.tensor([[0], [2]])), "from 0 to 1"),
        (path_graph(3, y=torch.tensor([1])), "pass a list of Data"),
        (path_graph(3, edge_weight=torch.ones(3)), "a row for each column of edge_index"),
        ([path_graph(3, y=torch.ones(3))] * 2, "one row a graph"),
        ([path_graph(2, y=torch.ones(1)), path_graph(2)], "graph 1 has no y"),
        (HeteroData(), "to_homogeneous"),
    ],
)
def test_wrong_data(data, message):
    with pytest.raises(InputError, match=message):
        read(data)
