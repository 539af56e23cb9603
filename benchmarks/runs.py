"""Finished runs, kept in a file so that a suite resumes."""

import json


def kept_or_run(path, key, run):
    """The result that `path` holds for `key`, or else that of `run()`, which is added to it."""
    path.touch()
    for line in path.read_text().splitlines():
        if (kept := json.loads(line))["key"] == key:
            return kept
    result = {"key": key, **run()}
    with path.open("a") as file:
        print(json.dumps(result), file=file)
    return result
