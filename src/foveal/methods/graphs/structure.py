"""What the edges alone say of each node, and of a set's graphs."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Floats, Ints
from foveal.graph.batches import take_graphs
from foveal.kernels.surroundings import HOPS, surroundings
from foveal.training.problem import Problem

STRUCTURE_COLUMNS = 4 * HOPS - 1
_SAMPLE = 200
_DEPTHS = (3, 8)


def node_structure(neighbours: Adjacency) -> Floats:
    """The log degree; the return rates of walks of 2 to 8 steps; whether the node's smallest ring
    has 3, ..., 8 nodes; and whether it has one at all."""
    returns, rings = surroundings(
        neighbours.indptr.astype(np.int64), neighbours.indices.astype(np.int32)
    )
    sizes = rings[:, None] == np.arange(3, 2 * HOPS + 1)
    columns = [np.log1p(neighbours.degrees), 3 * returns[:, 1:], sizes, rings > 0]
    return np.column_stack(columns).astype(np.float32)


def usual_depth(problem: Problem) -> int:
    """Half the usual diameter lets a central node hear the whole graph."""
    inputs = problem.inputs
    assert inputs.offsets is not None
    diameter = usual_diameter(inputs.graph.neighbours[0], inputs.offsets, problem.train)
    return int(np.clip(diameter // 2 + 1, *_DEPTHS))


def usual_diameter(neighbours: Adjacency, offsets: Ints, graphs: Ints) -> float:
    """The median over some of `graphs` of a lower bound that two sweeps give, exact for trees."""
    graphs = graphs[offsets[graphs + 1] > offsets[graphs]]
    if not len(graphs):
        return 0.0
    batch = take_graphs(neighbours, offsets, graphs[:: len(graphs) // _SAMPLE + 1])
    links, starts = batch.adjacency.to_scipy(), batch.offsets[:-1]
    hops = batch.adjacency.degrees.astype(float)  # The first sweep starts at the busiest node.
    for _sweep in range(2):
        ends = starts + [part.argmax() for part in np.split(hops, starts[1:])]
        hops = np.nan_to_num(dijkstra(links, indices=ends, min_only=True), posinf=0)
    return float(np.median(np.maximum.reduceat(hops, starts)))
