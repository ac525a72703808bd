#!/usr/bin/env bash
# Build gensim, the tests' oracle and the benchmarks' rival, with the pip given. Needs a C++ compiler.
#
# gensim 4.4 has no wheel for Python 3.14, and the C files in its source are too old to compile.
# Without them it makes new ones, except for its edit distance, whose Cython source it does not ship.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" download -q --no-deps --no-binary gensim --dest "$scratch" gensim==4.4.0
tar -xf "$scratch"/gensim-*.tar.gz -C "$scratch" --strip-components 1 --exclude '*.c' --exclude '*.cpp'
sed -i.old /fastss/d "$scratch/setup.py"
sed -i.old /levenshtein/d "$scratch/gensim/similarities/__init__.py"
"$1" install -q "$scratch"
