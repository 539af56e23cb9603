"""`foveal inspect`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.shared import AsJson
from foveal.errors import counted, printable

_MOST_SHOWN = 20


@with_data_options
def inspect(
    data: DataOptions,
    task: Annotated[
        str | None,
        typer.Option(help="binary, multiclass, multilabel or regression; inferred by default."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what was read, how each column is treated, and what looks wrong."""
    from foveal.features.summary import summarise

    summary = summarise(data.read(), data.target or (), task)
    if as_json:
        typer.echo(json.dumps(summary))
        return
    item = "molecule" if summary["molecules"] else summary["level"]
    typer.echo(printable(f"{summary['name']}: one prediction for each {item}"))
    if summary["molecules"]:
        _print_section("Molecules", _molecules(summary))
    else:
        _print_section("Graph", _graph(summary))
    _print_section("Columns", _columns(summary))
    _print_section("Target", _target(summary["target"]))
    _print_section("Notes", [("", note) for note in summary["notes"]])
    _print_section("Warnings", [("", warning) for warning in summary["warnings"]])


def _print_section(title: str, rows: Iterable[tuple[str, str]]) -> None:
    lines = [f"  {name:<12}{text}" if name else f"  {text}" for name, text in rows]
    if lines:
        typer.echo("\n".join(["", title, *map(printable, lines)]))


def _molecules(summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    counts = summary["molecules"]
    yield "rows", f"{summary['graphs']:,} ({counts['unreadable']:,} cannot be read)"
    yield "distinct", f"{counts['distinct']:,}"
    yield "atoms", f"{summary['nodes']:,} (in each: {_spread(summary['graph_sizes'])})"
    yield "bonds", f"{summary['edges']:,}"
    yield "salts", f"{counts['in_several_parts']:,} (or other molecules in several parts)"
    yield (
        "scaffolds",
        f"{counts['scaffolds']:,} (the commonest has {counted(counts['largest_scaffold'], 'row')})",
    )


def _graph(summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if summary["level"] == "graph":
        yield "graphs", f"{summary['graphs']:,} (nodes in each: {_spread(summary['graph_sizes'])})"
    if summary["pairs"] is not None:
        yield "pairs", f"{summary['pairs']:,}"
    yield "nodes", f"{summary['nodes']:,} ({summary['isolated']:,} isolated)"
    kind = "directed" if summary["directed"] else "undirected"
    yield "edges", f"{summary['edges']:,} {kind} ({summary['self_loops']:,} self-loops)"
    yield "degree", _spread(summary["degrees"])
    largest = f"the largest has {counted(summary['largest_component'], 'node')}"
    yield "components", f"{summary['components']:,} ({largest})"
    if summary["folds"]:
        yield "folds", _some(summary["folds"])


def _columns(summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    by_kind = defaultdict(list)
    for name, kind in summary["columns"].items():
        by_kind[kind].append(name)
    for kind, names in sorted(by_kind.items()):
        yield kind, _some(names)
    if matrix := summary["matrix"]:
        form = "sparse" if matrix["sparse"] else "dense"
        yield "matrix", f"{matrix['columns']:,} ready-made features, {form}"
    each = "atom" if summary["molecules"] else "node"
    yield "in all", f"{counted(summary['features'], 'feature')} for each {each}"
    if summary["molecules"] and "ignored" in by_kind:
        yield "", "An ignored column becomes a feature when it is named with --use."


def _target(target: Mapping[str, Any] | None) -> Iterator[tuple[str, str]]:
    if target is None:
        yield "", "None; name one with --target to check its labels."
        return
    labelled = target["labelled"]
    yield "task", target["description"]
    yield "labelled", f"{labelled:,} of {target['items']:,}"
    if "classes" in target:
        sizes = sorted(target["classes"].items(), key=lambda pair: -pair[1])
        yield (
            "classes",
            _some([f"{name}: {size:,} ({size / max(labelled, 1):.1%})" for name, size in sizes]),
        )
    if "positives" in target:
        yield (
            "positives",
            _some([f"{name}: {size:,}" for name, size in target["positives"].items()]),
        )
    for name, spread in list(target.get("ranges", {}).items())[:_MOST_SHOWN]:
        yield "range", f"{name}: {_spread(spread)}"
    if homophily := target.get("homophily"):
        text = f"{homophily['adjusted']:.2f} (0 is chance, 1 is neighbours always alike)"
        if "edge" in homophily:
            text += f"; {homophily['edge']:.1%} of edges join the same class"
        yield "homophily", text


def _spread(spread: Mapping[str, float] | None) -> str:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"

    return ", ".join(f"{name} {figure(value)}" for name, value in (spread or {}).items()) or "none"


def _some(texts: list[str]) -> str:
    more = len(texts) - _MOST_SHOWN
    shown = ", ".join(
        text if len(text) <= 80 else f"{text[:77]}..." for text in texts[:_MOST_SHOWN]
    )
    return f"{shown} and {more:,} more (--json lists all)" if more > 0 else shown
