"""The sum of many decision trees. Always on the CPU; the tests' oracle is scikit-learn."""

from typing import Any

from foveal.kernels.compiling import kernel


@kernel
def add_leaves(x: Any, roots: Any, outputs: Any, branches: Any, values: Any, out: Any) -> None:
    """`branches[n]` is (feature, left, right), with feature -1 at a leaf.

    `values[n]` is the threshold, or the leaf's value. Tree `t` adds to column `outputs[t]`.
    """
    for tree in range(len(roots)):
        for row in range(len(x)):
            node = roots[tree]
            while branches[node, 0] >= 0:
                node = branches[node, 1 if x[row, branches[node, 0]] <= values[node] else 2]
            out[row, outputs[tree]] += values[node]
