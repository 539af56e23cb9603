"""JSON Lines, and JSON arrays of the same records."""

import json

import numpy as np

from foveal.errors import InputError
from foveal.readers.opening import distinct_keys, parsing
from foveal.readers.tables.cells import no_rows, trimmed
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table


def read_json_lines(name: str, text: bytes) -> Table:
    # Not polars' reader, which rounds long whole numbers where a column's types are mixed.
    decoder = json.JSONDecoder(object_pairs_hook=distinct_keys)
    if text.lstrip().startswith(b"["):
        with parsing(name, "JSON"):
            records = dict(enumerate(decoder.decode(text.decode()), 1))
    else:
        records = {}
        for number, line in enumerate(text.decode().split("\n"), 1):
            if line.strip():
                with parsing(f"{name}, row {number}", "one JSON object a line"):
                    records[number] = decoder.decode(line)
    if not records:
        raise no_rows(name)
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {number}: must be an object such as {{"id": "a"}}')
    frame = frame_of_records(name, list(records.values()))
    return Table(name, trimmed(frame), np.array(list(records)))
