"""Under everything: atomic writes, the model archive, and arrays on disk."""
