"""Files that are written or given in another way than those of the fit."""

import numpy as np
import polars as pl
import pytest
from features.builders import dense, fitted

from foveal import InputError, read
from foveal.features.summary import summarise
from foveal.features.values import UnreadValuesWarning, as_numbers, as_times

EDGES = pl.DataFrame({"source": ["a"], "target": ["b"]})


def graph_with(values, **options):
    return read(pl.DataFrame({"id": ["a", "b"], "x": values}), edges=EDGES, **options)


@pytest.mark.parametrize(
    ("written", "option", "choice", "clean"),
    [
        (["1,234", "2"], "decimal", "point", ["1234", "2"]),
        (["1,234", "2"], "decimal", "comma", [1.234, 2.0]),
        (["01/02/2024", "01/03/2024"], "date_order", "dmy", ["2024-02-01", "2024-03-01"]),
        (["01/02/2024", "01/03/2024"], "date_order", "mdy", ["2024-01-02", "2024-01-03"]),
    ],
)
def test_the_option_that_a_message_names_settles_the_values(written, option, choice, clean):
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')} {choice}"):
        fitted(graph_with(written))
    settled, clean = read(graph_with(written), **{option: choice}), graph_with(clean)
    expected = dense(fitted(clean), clean)
    assert np.array_equal(dense(fitted(clean), settled), expected)
    assert np.array_equal(dense(fitted(settled), graph_with(written)), expected)


def test_a_point_that_may_mark_thousands_is_not_guessed_silently():
    graph = graph_with(["1.234", "870"])
    with pytest.warns(UnreadValuesWarning, match="'1.234'.*--decimal comma"):
        assert as_numbers(graph.table["x"], graph.origin).tolist() == [1.234, 870]
    origin = read(graph, decimal="comma").origin
    assert as_numbers(graph.table["x"], origin).tolist() == [1234, 870]


def test_spreadsheets_in_other_languages():
    graph = graph_with(["2. März 1970", "1 févr. 1970"])
    assert (as_times(graph.table["x"], graph.origin) / 86_400).tolist() == [60, 31]
    assert np.isnan(as_numbers(pl.Series(["#NV", "#WERT!"]), graph.origin)).all()
    assert summarise(graph_with(["VERDADERO", "FALSO"]))["columns"] == {"x": "boolean"}


@pytest.mark.parametrize("headers", [("id,sector", "id,model"), ("id,age", "id,age")])
def test_node_tables_keep_their_kinds_in_any_order(tmp_path, headers):
    def features(encoder, graph):
        return dict(zip(graph.ids, dense(encoder, graph).tolist(), strict=True))

    def week(number, order):
        paths = [tmp_path / f"{name}_{number}.csv" for name in ("shops", "devices")]
        for path, header, node in zip(paths, headers, "sd", strict=True):
            path.write_text(f"{header}\n{node},1\n")
        return graph_with([1, 2], nodes=paths[::order])

    encoder = fitted(week(1, 1))
    assert features(encoder, week(2, -1)) == features(encoder, week(1, 1))
