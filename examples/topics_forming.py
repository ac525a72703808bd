"""Watch topics form, sweep by sweep: python examples/topics_forming.py [TEXT]"""

import sys
from itertools import count
from pathlib import Path

from newscnn.corpus.filtering import Filter
from newscnn.corpus.reading import read_texts
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.topics import LDA

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "sample" / "en-train.tsv"
corpus, tokenizer = Tokenizer().encode(document.text for document in read_texts(path))
corpus = Filter("content").settled(tokenizer.lang)(corpus)
sweeps = count(1)


def show(lda: LDA) -> None:
    if (sweep := next(sweeps)) in (1, 10, 100, 2000):
        print(f"\nsweep {sweep}: perplexity {lda.perplexity(corpus):.0f} on the training text")
        for words in lda.top_words(7):
            print("   ", *words)


LDA(num_topics=5, alpha=0.05, beta=0.1, iterations=2000, min_count=2).fit(corpus, callback=show)
