"""A store as a `Graph` that maps its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from foveal.errors import InputError
from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints, Matrix
from foveal.graph.graph import Graph, Listings, Stored
from foveal.graph.origin import Origin, Split
from foveal.readers.opening import cause_of
from foveal.readers.store import checking
from foveal.readers.store.arrays import map_adjacency, map_array
from foveal.readers.store.columns import map_table
from foveal.readers.store.manifest import ORIGIN_FIELDS, Manifest


def open_store(folder: Path) -> Graph:
    try:
        manifest = Manifest.read(folder)
        stamp = checking.stamp_of(folder, manifest)
        if checking.was_checked(folder, stamp):
            return _Files(folder, manifest, thorough=False).graph()
        checking.check_sums(folder, manifest)
        graph = _Files(folder, manifest, thorough=True).graph()
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from error
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(
            f"{folder}: this store is damaged ({cause_of(error)}); copy it again, or run foveal "
            "prepare with --force"
        ) from error
    checking.mark_as_checked(folder, stamp)
    return graph


@dataclass(frozen=True)
class _Files:
    folder: Path
    manifest: Manifest
    thorough: bool
    """Whether values are checked, besides types and shapes."""

    def graph(self) -> Graph:
        manifest, origin = self.manifest, self._origin()
        ids, links = self._ids("ids"), self._links("links")
        table, matrix = self._table("nodes", manifest.nodes), self._matrix()
        edge_table = self._table("edges", manifest.edges)
        numbered = edge_table.width > 0
        order = self._numbers("order", manifest.nodes, manifest.nodes)
        if manifest.in_id_order:
            bare, positions = Graph(ids, links, manifest.directed), order
        else:
            bare = Graph(self._ids("ordered_ids"), self._links("ordered"), manifest.directed)
            positions = self._numbers("positions", manifest.nodes, manifest.nodes)
        for name in ("neighbours", "incoming")[: 1 + manifest.directed]:
            lists = self._adjacency(name)
            rows = np.broadcast_to(np.int64(0), len(lists.indices))
            vars(bare)[name] = lists, self._edge_rows(name, len(rows)) if numbered else rows
        stored = Stored(
            self.folder.resolve(),
            manifest.digest,
            links,
            order,
            positions,
            bare,
            manifest.structure,
            self._edge_rows("ordered", manifest.edges) if numbered else None,
            (ids, table, edge_table, matrix),
            frozenset(manifest.once_text),
        )
        listings = self._listings()
        return Graph(
            ids, links, manifest.directed, table, edge_table, matrix, origin, listings, stored
        )

    def _origin(self) -> Origin:
        fields = {name: self.manifest.origin[name] for name in ORIGIN_FIELDS}
        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        if not 0 <= (fields["items"] or 0) <= self.manifest.nodes:
            raise ValueError("it has more items than nodes")
        folds = {
            name: Split(
                *(self._numbers(f"fold.{n}.{part}", self.manifest.nodes) for part in Split._fields)
            )
            for n, name in enumerate(self.manifest.folds)
        }
        return Origin(str(self.folder), folds=folds, **fields)

    def _table(self, name: str, height: int) -> pl.DataFrame:
        return map_table(self.folder, name, height, validate=self.thorough)

    def _ids(self, name: str) -> pl.Series:
        table = self._table(name, self.manifest.nodes)
        if table.schema != {"id": pl.String} or table["id"].has_nulls():
            raise ValueError(f"{name} holds no ids")
        return table["id"]

    def _numbers(self, name: str, bound: int, length: int | None = None) -> Ints:
        return self._bounded(name, bound, np.int64, length)

    def _bounded(self, name: str, bound: int, dtypes: Any, *shape: int | None) -> Ints:
        values = map_array(self.folder / f"{name}.npy", dtypes, *shape)
        if self.thorough:
            checking.check_range(name, values, bound)
        return values

    def _edge_rows(self, name: str, length: int) -> Ints:
        return self._numbers(f"{name}.rows", self.manifest.edges, length)

    def _adjacency(self, name: str) -> Adjacency:
        lists = map_adjacency(self.folder, name, self.manifest.nodes)
        if self.thorough:
            checking.check_adjacency(name, lists, self.manifest.nodes)
        return lists

    def _links(self, name: str) -> Adjacency:
        links = self._adjacency(name)
        if len(links.indices) != self.manifest.edges:
            raise ValueError(f"{name} does not hold {self.manifest.edges:,} edges")
        return links

    def _listings(self) -> Listings | None:
        if "listings.npy" not in self.manifest.files:
            return None
        ends = self._bounded("listings", self.manifest.nodes, np.int32, None, 2)
        return Listings(ends[:, 0], ends[:, 1], self._table("listings", len(ends)))

    def _matrix(self) -> Matrix | None:
        nodes, width = self.manifest.nodes, self.manifest.features
        if width is None:
            return None
        if "matrix.npy" in self.manifest.files:
            return map_array(self.folder / "matrix.npy", np.float32, nodes, width)
        indptr = map_array(self.folder / "matrix.indptr.npy", (np.int32, np.int64), nodes + 1)
        indices = map_array(self.folder / "matrix.indices.npy", indptr.dtype, int(indptr[-1]))
        values = map_array(self.folder / "matrix.values.npy", np.float32, len(indices))
        if self.thorough:
            checking.check_adjacency("matrix", Adjacency(indptr, indices), width)
        return sparse.csr_array((values, indices, indptr), shape=(nodes, width))
