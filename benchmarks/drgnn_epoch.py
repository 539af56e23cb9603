"""One training epoch of `drgnn` on NCI1, beside the same model in PyTorch Geometric.

python benchmarks/drgnn_epoch.py [--rounds 5]
"""

import argparse
import statistics
import time

import numpy as np
import torch
from pyg_drgnn import PygDRGNN
from torch.nn.functional import cross_entropy
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

import foveal
from foveal.estimators.encoding import arrange
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets
from foveal.methods.table import find_method
from foveal.training.loop import Trainer, optimiser_for, take_steps
from foveal.training.problem import Problem
from foveal.training.tasks import Classification

WIDTH, DEPTH, BATCH = 150, 6, 32


def foveal_epoch(inputs, y):
    method, rows = find_method("drgnn", "graph"), np.arange(len(y))
    options = method.defaults.updated({"width": WIDTH, "depth": DEPTH, "batch_size": BATCH})
    problem = Problem(inputs, Classification(2), y, torch.ones(len(y)), rows, rows[:0], inputs)
    model = method.build(inputs.shape, problem.task, options)
    score, optimiser = model.scorer(inputs), optimiser_for(model, options)
    trainer = Trainer(np.random.default_rng(0))
    return lambda: take_steps(
        optimiser, (problem.loss(score(part), part) for part in trainer.batches(rows, options))
    )


def peer_epoch(graphs, inputs, y, fused):
    features = torch.from_numpy(inputs.x).split(np.diff(graphs.offsets).tolist())
    data = [
        Data(x=x, edge_index=graph.edge_index, y=label)
        for x, graph, label in zip(features, graphs.to_pyg(), y, strict=True)
    ]
    loader = DataLoader(data, batch_size=BATCH, shuffle=True)
    model = PygDRGNN(inputs.x.shape[1], 2, WIDTH, DEPTH)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-3, weight_decay=5e-4, fused=fused)
    return lambda: take_steps(
        optimiser, (cross_entropy(model(b.x, b.edge_index, b.batch), b.y) for b in loader)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    graphs = foveal.read("nci1")
    encoder = FeatureEncoder.fit(graphs, np.arange(len(graphs)), exclude=graphs.origin.targets)
    inputs = arrange(graphs, encoder).inputs
    targets = Targets.fit(graphs.table, graphs.origin.targets, origin=graphs.origin)
    y = torch.tensor(targets.encode(graphs.table))
    epochs = {
        "Foveal": foveal_epoch(inputs, y),
        "PyTorch Geometric": peer_epoch(graphs, inputs, y, fused=None),
        "PyTorch Geometric with fused AdamW": peer_epoch(graphs, inputs, y, fused=True),
    }
    seconds = {name: [] for name in epochs}
    for _ in range(rounds + 1):
        for name, epoch in epochs.items():
            start = time.perf_counter()
            epoch()
            seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    print(f"{torch.get_num_threads()} threads, median of {rounds} epochs after one to warm up")
    for name, median in medians.items():
        print(f"{name}: {median:.2f} s, {median / medians['Foveal']:.2f} times Foveal's")


if __name__ == "__main__":
    main()
