"""Whole fits beside 200 training epochs of a two-layer GAT of width 128, in one process.

python benchmarks/field_speed.py [--timed 200]
"""

import argparse
import time

import torch
from torch.nn import functional
from torch_geometric.nn import GATConv

import foveal

EPOCHS = 200


def fit_gat(data, epochs):
    """Training steps alone, on half of the nodes, with no validation passes."""
    first, second = GATConv(data.num_features, 16, heads=8), GATConv(128, int(data.y.max()) + 1)
    optimiser = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.005)
    for _ in range(epochs):
        hidden = functional.dropout(functional.elu(first(data.x, data.edge_index)), 0.5)
        loss = functional.cross_entropy(second(hidden, data.edge_index)[::2], data.y[::2])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def fit_foveal(graph, method, **options):
    foveal.NodeClassifier(method=method, **options).fit(graph, split="50/20/30")


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timed", type=int, default=EPOCHS, help="GAT epochs to time and scale up")
    timed = parser.parse_args().timed
    print(f"{torch.get_num_threads()} threads; imports and compiling are left out on both sides")
    cora = foveal.read("cora")
    fit_gat(cora.to_pyg(), 2)
    fit_foveal(cora, "auto", epochs=1)
    for name, method in (("cora", "auto"), ("github", "field")):
        graph = foveal.read(name)
        ours = seconds(fit_foveal, graph, method)
        peer = seconds(fit_gat, graph.to_pyg(), timed) * EPOCHS / timed
        print(f"{name}: {method} {ours:.1f} s, GAT {peer:.1f} s: {ours / peer:.3f} of its time")


if __name__ == "__main__":
    main()
