"""Under everything: compiling, rows as values, random numbers and threads."""
