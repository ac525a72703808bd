"""The commands that `cli.py` lists."""
