"""What WTL-CNN makes of one document's words: python examples/token_weights.py [TEXT]"""

import sys
from pathlib import Path

import numpy as np

from newscnn.corpus.filtering import Filter
from newscnn.corpus.reading import read_texts
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.evaluation.scores import table
from newscnn.topics import LDA, weighting
from newscnn.topics.inference import word_probabilities

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "sample" / "en-train.tsv"
corpus, tokenizer = Tokenizer().encode(document.text for document in read_texts(path))
corpus = Filter("content").settled(tokenizer.lang)(corpus)
lda = LDA(num_topics=5, alpha=0.1, iterations=200).fit(corpus)
corpus = corpus.within(lda.vocabulary)

document, idf = corpus.select([0]), weighting.inverse_frequencies(corpus)
theta = lda.transform(document)
columns = {
    "token": next(iter(document)),
    "TF-IDF": weighting.tfidf(document, idf).tolist(),
    "p(w | d)": word_probabilities(document, theta, lda.phi).tolist(),
    "final weight": weighting.rescaled(document, weighting.topic_tfidf(document, idf, lda, theta)),
    "position weight": np.where(6 * document.positions() < len(document.ids), 1.3, 0.7),
}
print("topic mixture:", theta[0].round(2), "\n")
print(table([list(columns), *zip(*columns.values(), strict=True)]))
