"""Graphs as plain values, to compare with known answers."""


def edge_list(graph):
    """Each edge's two ids, in the order of `edge_table`; sorted within an undirected edge."""
    pairs = zip(graph.ids[graph.links.rows], graph.ids[graph.links.indices], strict=True)
    return [pair if graph.directed else tuple(sorted(pair)) for pair in pairs]


def edges_of(graph):
    return set(edge_list(graph))


def edge_values(graph, column):
    return dict(zip(edge_list(graph), graph.edge_table[column], strict=True))


def columns_of(data):
    return data.table.to_dict(as_series=False)


def notes_of(data):
    return " ".join(data.origin.notes)
