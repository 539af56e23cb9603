"""Fetching a set's files into the user's cache."""

import hashlib
import http.client
import io
import os
import sys
import urllib.request
import zipfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePosixPath

from foveal.errors import InputError
from foveal.files import written_whole
from foveal.readers import limits
from foveal.readers.opening import parsing

_TIMEOUT_SECONDS = 30
_LARGEST_DOWNLOAD = 2**28


@cache
def checksums() -> dict[str, str]:
    """SHA-256 by file name."""
    lines = (files(__package__) / "checksums.txt").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def verified(content: bytes, name: str, where: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != checksums().get(name):
        raise InputError(
            f"{where}: the checksum of {name} is not the expected one, so it is not opened; "
            "put a good copy of the set in the folder that FOVEAL_DATA names"
        )
    return content


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return (Path(base) if base else Path.home() / ".cache") / "foveal" / "data"


def download(url: str, names: Sequence[str], folder: Path, advice: str) -> None:
    """Fill `folder`, whole or not at all, from a zip file or from the files under `url`."""
    print(f"Downloading {url} to {folder}", file=sys.stderr)
    if url.endswith(".zip"):
        contents = _unzipped(url, _fetched(url, advice), names)
    else:
        contents = {name: _fetched(f"{url}/{name}", advice) for name in names}
    with written_whole(folder) as scratch:
        scratch.mkdir()
        for name, content in contents.items():
            if name in checksums():
                verified(content, name, url)
            (scratch / name).write_bytes(content)


def _fetched(url: str, advice: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(_LARGEST_DOWNLOAD + 1)
            cut_short = response.length
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise InputError(f"{url}: cannot be downloaded ({reason}); {advice}") from error
    limits.check(url, "bytes", len(content), _LARGEST_DOWNLOAD)
    if cut_short:
        raise InputError(f"{url}: the download broke off; {advice}")
    return content


def _unzipped(url: str, content: bytes, names: Sequence[str]) -> dict[str, bytes]:
    """The wanted members, by name alone: no path in the archive is ever written to."""
    with parsing(url, "a zip file"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {PurePosixPath(member.filename).name: member for member in archive.infolist()}
        if missing := [name for name in names if name not in members]:
            raise InputError(f"{url}: lacks {missing[0]}; put a copy of the set in FOVEAL_DATA")
        limits.check_unpacked(url, len(content), sum(members[name].file_size for name in names))
        return {name: archive.read(members[name]) for name in names}
