"""One file a table format, each giving a `Table`."""
