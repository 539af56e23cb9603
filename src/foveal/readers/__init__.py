"""Files, frames and other libraries' graphs, checked and turned into Foveal's types."""

from foveal.readers.reading import read, read_again, read_chunks

__all__ = ["read", "read_again", "read_chunks"]
