"""The networks. They take arrays, and know nothing of files or languages."""

import os

os.environ.setdefault("KERAS_BACKEND", "jax")  # read when Keras is first imported
