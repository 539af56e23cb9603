"""Whether explanations find the deciding nodes, and how they and their cost compare with
PyTorch Geometric's GNNExplainer on Cora.

python benchmarks/explanations.py [planted] [cora] [--nodes 40] [--model FOLDER]...
    [--method NAME]...

Times are CPU seconds on one thread. Fitting, imports and compiling are left out on both sides.
"""

import argparse
import time
from copy import deepcopy
from dataclasses import replace

import numpy as np
import polars as pl
import torch
from torch.nn import functional
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn import GCNConv

import foveal
from foveal.estimators.explaining import explain

TOP = 3


def planted(rng, trees=300, classes=6):
    """Trees of 21 nodes. A root's class shows in the columns of three other nodes, and in no more.

    Every node has noisy columns. Gives the graph, the roots and their deciding nodes.
    """
    parents = np.r_[[0] * 5, np.repeat(np.arange(1, 6), 3)]
    roots, kinds = np.arange(trees) * 21, rng.integers(classes, size=trees)
    deciding = roots[:, None] + 1 + rng.random((trees, 20)).argsort(1)[:, :TOP]
    x = rng.normal(scale=0.3, size=(trees * 21, 16)).astype(np.float32)
    x[deciding, kinds[:, None]] += 2
    labels = np.full(len(x), np.nan)
    labels[roots], labels[deciding] = kinds, kinds[:, None]
    nodes = pl.DataFrame({"id": range(len(x)), "label": pl.Series(labels).fill_nan(None).cast(int)})
    ends = [(roots[:, None] + end).ravel() for end in (parents, np.arange(1, 21))]
    edges = pl.DataFrame(ends, ["source", "target"])
    return foveal.read(nodes, edges=edges, features=x, target="label"), roots, deciding


def top_of(explanation, centre=True):
    field = [one for one in explanation.field if not one.relay and (centre or one.hop)]
    return [int(one.id) for one in sorted(field, key=lambda one: -one.contribution)[:TOP]]


def find_planted(methods):
    graph, roots, deciding = planted(np.random.default_rng(0))
    # The default field reads 16 of a tree's 20 other nodes, and an unread node contributes nothing.
    variants = {name: {"method": name} for name in methods}
    if "field" in methods:
        variants["field of 20"] = {"method": "field", "field_size": 20}
    for name, options in variants.items():
        model = foveal.NodeClassifier(**options).fit(graph, split="60/10/30")
        test = np.isin(roots, model.fitted_.memory.split.test)
        found = explain(model.fitted_, graph, roots[test].astype(str))
        hits = [
            np.isin(top_of(one), wanted) for one, wanted in zip(found, deciding[test], strict=True)
        ]
        print(
            f"planted, {name}: {np.sum(hits) / (TOP * len(hits)):.1%} of the top {TOP} decide; "
            f"all {TOP} in {np.all(hits, 1).sum()} of {len(hits)} test roots"
        )


class GCN(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.first, self.second = GCNConv(features, 64), GCNConv(64, classes)

    def forward(self, x, edge_index):
        hidden = functional.dropout(self.first(x, edge_index).relu(), 0.5, self.training)
        return self.second(hidden, edge_index)


def fit_gcn(data, split):
    """On Foveal's split, keeping the best of 200 epochs on validation."""
    torch.manual_seed(0)
    gcn, best = GCN(data.num_features, int(data.y.max()) + 1), (0, None)
    optimiser = torch.optim.Adam(gcn.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(200):
        scores = gcn.train()(data.x, data.edge_index)
        optimiser.zero_grad()
        functional.cross_entropy(scores[split.train], data.y[split.train]).backward()
        optimiser.step()
        with torch.no_grad():
            right = (gcn.eval()(data.x, data.edge_index).argmax(1) == data.y).float()
        if right[split.val].mean() > best[0]:
            best = right[split.val].mean(), right[split.test].mean(), deepcopy(gcn.state_dict())
    gcn.load_state_dict(best[2])
    print(f"GCN: test accuracy {best[1]:.3f}")
    return gcn.requires_grad_(False)


def fall(before, after):
    """The fall of the predicted class's lead over the next, as a share of that lead."""
    winner = int(before.argmax())
    margins = [one[winner] - np.delete(one, winner).max() for one in (before, after)]
    return float(1 - margins[1] / margins[0])


def gnn_explainer(data, split, nodes):
    """Removing a node takes away its edges. The centre stays, and is not among the top three."""
    gcn, falls, seconds = fit_gcn(data, split), {"node mask": [], "edge mask": []}, []
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(gcn, GNNExplainer(), "model", config, "object", "object")
    before = gcn(data.x, data.edge_index).numpy()
    for node in nodes.tolist():
        start = time.process_time()
        found = explainer(data.x, data.edge_index, index=node)
        seconds.append(time.process_time() - start)
        sent = torch.zeros(len(data.x)).scatter_reduce(
            0, data.edge_index[0], found.edge_mask, "amax"
        )
        for name, mask in zip(falls, (found.node_mask[:, 0].clone(), sent), strict=True):
            mask[node] = 0
            top = mask.topk(min(TOP, int(mask.count_nonzero()))).indices
            kept = data.edge_index[:, ~torch.isin(data.edge_index, top).any(0)]
            falls[name].append(fall(before[node], gcn(data.x, kept)[node].numpy()))
    for name, each in falls.items():
        print(f"GNNExplainer, by its {name}: {summary(each)}")
    print(f"GNNExplainer: {np.mean(seconds):.2f} s a node")
    return max(falls.values(), key=np.median), np.mean(seconds)


def foveal_side(model, graph, nodes, peer_falls, peer_seconds):
    fitted, items = model.fitted_, graph.ids[nodes].to_list()
    found, inputs, falls = list(explain(fitted, graph, items)), fitted.arrange(graph)[0].inputs, []
    sources, targets = inputs.graph.links.rows, inputs.graph.links.indices
    for node, one in zip(nodes, found, strict=True):
        kept = ~np.isin([sources, targets], top_of(one, centre=False)).any(0)
        cut = inputs.graph.with_edges(sources[kept], targets[kept], pl.DataFrame())
        scores = [
            fitted.model.predict(replace(inputs, graph=g), np.array([node]))[0].numpy()
            for g in (inputs.graph, cut)
        ]
        falls.append(fall(*scores))
    wins, losses = (np.sum(side(falls, peer_falls)) for side in (np.greater, np.less))
    print(f"{model.method}: test accuracy {model.metrics_['test']['accuracy']:.3f}")
    print(f"  {summary(falls)}; above the better mask on {wins} nodes, below on {losses}")
    # Each call encodes the graph, predicts and prepares its explainer, and all of that is counted.
    calls = {"one": [[item] for item in items], f"{len(items)}": [items]}
    for name, groups in calls.items():
        start = time.process_time()
        count = sum(1 for some in groups for _ in explain(fitted, graph, some))
        each = (time.process_time() - start) / count
        print(f"  {name} in a call: {each * 1000:.1f} ms a node, {peer_seconds / each:.0f}x faster")


def summary(falls):
    """Margins near zero give huge shares, so the mean is also given with shares held to ±2."""
    return (
        f"the margin falls by {np.median(falls):.1%} (median), {np.mean(falls):.1%} (mean), "
        f"{np.clip(falls, -2, 2).mean():.1%} (clipped mean)"
    )


def compare_on_cora(count, folders, methods):
    graph = foveal.read("cora")
    models = [foveal.load(folder) for folder in folders] or [
        foveal.NodeClassifier(method=method).fit(graph) for method in methods
    ]
    split = models[0].fitted_.memory.split
    nodes = np.random.default_rng(0).choice(split.test, count, replace=False)
    peer = gnn_explainer(graph.to_pyg(), split, nodes)
    for model in models:
        foveal_side(model, graph, nodes, *peer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "cora"])
    parser.add_argument("--nodes", type=int, default=40, help="Cora's test nodes to sample")
    parser.add_argument("--model", action="append", default=[], help="a model fitted on cora")
    parser.add_argument("--method", action="append", help="in place of field, recurrent and auto")
    options = parser.parse_args()
    methods = options.method or ["field", "recurrent", "auto"]
    torch.set_num_threads(1)
    if "planted" in options.parts:
        find_planted(methods)
    if "cora" in options.parts:
        compare_on_cora(options.nodes, options.model, methods)


if __name__ == "__main__":
    main()
