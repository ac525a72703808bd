"""Our `textcnn` beside the usual Keras TextCNN: Embedding, Conv1D, `model.fit`, padded to 600.

    python benchmarks/textcnn.py CORPUS_FOLDER [--epochs N]

Both get the same word ids, starting vectors and sizes. They train an epoch at a time, in turn.
Speeds are medians over the epochs, and accuracy is on the test split after the last one.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from common import WORKERS, header, medians, print_machine, read_split, row, seconds

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members.features import Features
from newscnn.classifier.members.inputs import examples, first_table
from newscnn.classifier.recipes import Recipe, recipe_named
from newscnn.cnn import prediction, training
from newscnn.cnn.prediction import first_weights
from newscnn.corpus.filtering import Filter
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.heap import use_one_heap


def usual(table: np.ndarray, recipe: Recipe, classes: int):
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    ids = keras.Input((recipe.length,), dtype="int32")
    vectors = layers.Embedding(*table.shape, weights=table)(ids)
    maps = [layers.Conv1D(recipe.filters, h, activation="relu")(vectors) for h in recipe.heights]
    pooled = layers.Concatenate()([layers.GlobalMaxPooling1D()(m) for m in maps])
    model = keras.Model(
        ids, layers.Dense(classes, "softmax")(layers.Dropout(recipe.dropout)(pooled))
    )
    model.compile(keras.optimizers.Adam(recipe.rate), "sparse_categorical_crossentropy")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()
    use_one_heap()  # as the command line does; it helps both sides
    print_machine("keras", "jax")

    recipe, tokenizer, splits = recipe_named("textcnn", epochs=options.epochs), Tokenizer(), []
    for split in ("train", "test"):
        texts, labels = read_split(options.folder, split)
        corpus, tokenizer = tokenizer.encode(texts)
        splits.append((Filter(recipe.tokens).settled(tokenizer.lang)(corpus), labels))
    classes = np.unique(splits[0][1])
    labels, truth = (np.searchsorted(classes, names) for _, names in splits)
    data = Labelled(splits[0][0], np.eye(len(classes), dtype=bool)[labels], np.ones(len(labels)))
    lesson = Lesson(data, [], corpus.select([]), recipe, tokenizer.lang, 0, WORKERS)
    features = Features.fit(data, lesson)
    train, test = (examples(features, corpus) for corpus, _ in splits)
    padded, padded_test = (e.batch(np.arange(len(e)), recipe.length)["ids"] for e in (train, test))
    ours = first_weights(first_table(features, 0), train, recipe, len(classes), 0)
    theirs = usual(first_table(features, 0), recipe, len(classes))

    epochs, start = [], time.perf_counter()

    def take_turns(_: dict) -> None:
        nonlocal start
        took = time.perf_counter() - start
        epochs.append((took, seconds(lambda: theirs.fit(padded, labels, recipe.batch, verbose=0))))
        start = time.perf_counter()

    no_dev = training.Split(examples(features, corpus.select([])), *data.select(labels[:0])[1:])
    ours, _ = training.train(ours, training.Split(train, *data[1:]), no_dev, recipe, 0, take_turns)
    predictors = (
        lambda: prediction.predict(ours, test, recipe, len(classes))[:, 0],
        lambda: theirs.predict(padded_test, recipe.batch, verbose=0),
    )
    header(options.folder.name, "newscnn", "usual", "ratio")
    speeds = len(train) / np.median(epochs, axis=0)
    row("training, documents a second", *speeds, speeds[0] / speeds[1])
    speeds = len(test) / np.array(medians(*(lambda p=p: seconds(p) for p in predictors)))
    row("predicting, documents a second", *speeds, speeds[0] / speeds[1])
    row("accuracy", *(np.mean(predict().argmax(axis=1) == truth) for predict in predictors), "")


if __name__ == "__main__":
    main()
