"""The sum of many decision trees. Always on the CPU; the tests' oracle is scikit-learn."""

from typing import Any

from foveal.kernels.compiling import kernel


@kernel
def add_leaves(x: Any, roots: Any, outputs: Any, branches: Any, values: Any, out: Any) -> None:
    """`branches[n]` is (feature, left, right), with feature -1 at a leaf.

    `values[n]` is the threshold, or the leaf's value. Tree `t` adds to column `outputs[t]`.
    """
    for tree in range(len(roots)):
        # The trees may come from a user's file, so no number in them is trusted.
        if not (0 <= roots[tree] < len(branches) and 0 <= outputs[tree] < out.shape[1]):
            raise IndexError("a tree is out of range")
        for row in range(len(x)):
            node = roots[tree]
            while branches[node, 0] >= 0:
                feature = branches[node, 0]
                if feature >= x.shape[1]:
                    raise IndexError("a tree's feature is out of range")
                side = 1 if x[row, feature] <= values[node] else 2
                child = branches[node, side]
                if not node < child < len(branches):
                    raise IndexError("a tree's branch is out of range")
                node = child
            out[row, outputs[tree]] += values[node]
