"""The baselines' layers against PyTorch Geometric's own."""

import pytest
import torch
from torch.testing import assert_close
from torch_geometric import nn as geometric

from foveal.nn import summing

LAYERS = {
    "GCN": lambda kind: kind(6, 4),
    "SAGE": lambda kind: kind(6, 4),
    "GAT": lambda kind: kind(6, 2, heads=3),
    "GIN": lambda kind: kind(torch.nn.Linear(6, 4)),
    "MixHop": lambda kind: kind(6, 2, powers=[0, 1, 2]),
}


@pytest.mark.parametrize("edges", [0, 40])
@pytest.mark.parametrize("name", LAYERS)
def test_values_and_gradients_are_those_of_the_original(name, edges, monkeypatch):
    torch.manual_seed(0)
    # Directed and unsorted, with repeats, self-loops and nodes that no edge reaches.
    edge_index, x = torch.randint(9, (2, edges)), torch.randn(12, 6, requires_grad=True)
    theirs, ours = map(LAYERS[name], (getattr(geometric, f"{name}Conv"), getattr(summing, name)))
    ours.load_state_dict(theirs.state_dict())
    monkeypatch.setattr(ours, "message", None)

    def results(layer):
        out = layer(x, edge_index)
        return out, torch.autograd.grad(out.sin().sum(), [x, *layer.parameters()])

    assert_close(results(ours), results(theirs))
