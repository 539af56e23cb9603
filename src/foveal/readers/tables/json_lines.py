"""JSON Lines, and JSON arrays of the same records."""

import json
from pathlib import Path

import numpy as np

from foveal.errors import InputError
from foveal.readers.opening import distinct_keys, parsing, read_json, read_utf8
from foveal.readers.tables.cells import no_rows, trimmed
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table


def read_json_lines(path: Path) -> Table:
    # Not polars' reader, which rounds long whole numbers where a column's types are mixed.
    text = read_utf8(path)
    if text.lstrip().startswith(b"["):
        records = dict(enumerate(read_json(path), 1))
    else:
        records = {}
        decoder = json.JSONDecoder(object_pairs_hook=distinct_keys)
        for number, line in enumerate(text.decode().split("\n"), 1):
            if line.strip():
                with parsing(f"{path}, row {number}", "one JSON object a line"):
                    records[number] = decoder.decode(line)
    if not records:
        raise no_rows(path)
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f'{path}, row {number}: must be an object such as {{"id": "a"}}')
    frame = frame_of_records(str(path), list(records.values()))
    return Table(str(path), trimmed(frame), np.array(list(records)))
