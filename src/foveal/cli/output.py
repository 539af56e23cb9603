"""Writing a table of results."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from foveal.errors import InputError
from foveal.files import written_whole

if TYPE_CHECKING:
    import polars as pl

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def check_output(path: Path) -> None:
    """Refuse a path that `write_table` would refuse, before any work is done."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file that ends in .csv or .parquet")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path}: the output's name must end in .csv or .parquet")
    parent = next((parent for parent in path.parents if parent.exists()), None)
    if parent is not None and not parent.is_dir():
        raise InputError(f"{path}: {parent} is a file, not a folder; choose another place")


def write_table(frame: "pl.DataFrame", path: Path, *, raw_text: bool) -> None:
    """Write CSV or Parquet. In CSV, text that a spreadsheet would run gains a leading `'`."""
    check_output(path)
    with written_whole(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            frame.write_parquet(file)
        elif raw_text:
            frame.write_csv(file)
        else:
            _write_inert_csv(frame, file)


def _write_inert_csv(frame: "pl.DataFrame", file: BinaryIO) -> None:
    import polars as pl

    def inert(columns: pl.Expr) -> pl.Expr:
        text = columns.cast(pl.String)
        runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
        return pl.when(runs).then("'" + text).otherwise(text).name.keep()

    # The header goes out as a row of cells, since two names may be equal once escaped.
    header = pl.DataFrame([frame.columns], orient="row").select(inert(pl.all()))
    header.write_csv(file, include_header=False)
    textual = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    frame.with_columns(inert(textual.as_expr())).write_csv(file, include_header=False)
