"""Exact and near duplicates."""

import random

import numpy as np
import pytest

from newscnn.corpus import dedupe
from newscnn.corpus.dedupe import find_duplicates, sift4, trigrams
from newscnn.errors import UserError

TWEET = "Flood waters are rising across the north of the city, and three bridges are now closed"


def random_text(generator, length):
    return "".join(chr(0x4E00 + generator.randrange(500)) for _ in range(length))


@pytest.mark.parametrize(
    ("a", "b", "distance"),
    [("abc", "abc", 0), ("kitten", "sitting", 3), ("abcdef", "xyabcdef", 2), ("abc", "", 3)],
)
def test_sift4_worked_by_hand(a, b, distance):
    a, b = (np.array([ord(c) for c in text], np.uint32) for text in (a, b))
    assert sift4(a, b, 5, 100) == sift4(b, a, 5, 100) == distance


def test_copies_point_to_the_kept_text():
    retweet = "RT @city: " + TWEET
    texts = [TWEET, "Shares fall", retweet, TWEET.upper(), retweet, "", " ", "好", "坏"]
    assert find_duplicates(texts).tolist() == [-1, -1, 0, 0, 0, -1, 5, -1, -1]
    assert find_duplicates(texts, 0).tolist() == [-1, -1, -1, -1, 2, -1, 5, -1, -1]
    assert find_duplicates([]).tolist() == []


def test_a_long_article_with_a_new_paragraph_and_a_new_ending():
    generator = random.Random(0)
    article, new = random_text(generator, 5000), random_text(generator, 2500)
    edited = article[:1000] + new[:300] + article[1000:-100] + new[-100:]
    assert find_duplicates([article, edited, article[:2500] + new]).tolist() == [-1, 0, -1]


def test_the_index_finds_what_all_pairs_find_with_few_comparisons(monkeypatch):
    generator = random.Random(0)
    texts = [random_text(generator, 60) for _ in range(200)]
    texts += [text[:20] + random_text(generator, 3) + text[22:] for text in texts[::2]]
    grams = [trigrams(text) for text in texts]
    expected = [
        next((j for j in range(i) if sift4(grams[i], grams[j], 13, 12) <= 12), -1)
        for i in range(len(texts))
    ]
    calls = []
    monkeypatch.setattr(dedupe, "sift4", lambda *args: calls.append(1) or sift4(*args))
    assert find_duplicates(texts).tolist() == expected
    assert expected[200:] == list(range(0, 200, 2))
    assert len(calls) < len(texts)


def test_a_threshold_out_of_range():
    with pytest.raises(UserError, match="threshold"):
        find_duplicates(["a"], 0.9)
