"""The networks. They take arrays, and know nothing of files or languages.

Keras trains and NumPy predicts, with the same code. Only `pooling`, `model`, `training` and
`autoencoder` import Keras.
"""

import os

os.environ.setdefault("KERAS_BACKEND", "jax")  # read when Keras is first imported
