"""The table of methods and the models behind it."""
