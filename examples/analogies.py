"""Word vectors and analogies, on a toy text or on your own: python examples/analogies.py [TEXT]"""

import random
import sys

from newscnn.corpus.reading import read_texts
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.wordvec import Word2Vec

# Each noun appears with the words of its two traits, and never beside another noun.
SEXES = [["he", "his", "father"], ["she", "her", "mother"]]
ROLES = {
    ("king", "queen"): ["crown", "throne", "rules"],
    ("man", "woman"): ["adult", "works", "votes"],
    ("boy", "girl"): ["young", "school", "plays"],
    ("actor", "actress"): ["film", "stage", "acts"],
}


def toy_sentence() -> list[str]:
    nouns, sex = random.choice(list(ROLES)), random.randrange(2)
    return [random.choice(SEXES[sex]), nouns[sex], random.choice(ROLES[nouns])]


if len(sys.argv) > 1:
    text, _ = Tokenizer().encode(document.text for document in read_texts(sys.argv[1]))
    model = Word2Vec(sg=1).fit(text)
else:
    random.seed(0)
    text = [toy_sentence() for _ in range(20_000)]
    model = Word2Vec(sg=1, vector_size=16, window=1, sample=0, workers=1).fit(text)

print("loss in each epoch:", *(f"{loss:.3f}" for loss in model.losses_))
for a, b, c in [("man", "woman", "king"), ("king", "queen", "boy"), ("girl", "boy", "actress")]:
    if all(word in model.wv for word in (a, b, c)):
        word, cosine = model.wv.most_similar(positive=[b, c], negative=[a])[0]
        print(f"{a} is to {b} as {c} is to {word} (cosine {cosine:.2f})")
