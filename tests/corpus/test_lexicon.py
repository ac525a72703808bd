from hypothesis import given
from hypothesis import strategies as st

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.distinct_lines import DistinctLines
from newscnn.corpus.tokenizer.lexicon import Lexicon

KEYS = st.lists(st.text("aA中\0 \ud800", max_size=3), max_size=40)


def lines(keys):
    return "".join(key + "\n" for key in keys).encode(errors="surrogatepass")


@given(st.lists(KEYS, max_size=6))
def test_lines_are_numbered_as_a_dictionary_would_while_the_table_grows(batches):
    table, index = DistinctLines(), {}
    for keys in batches:
        known = len(index)
        numbers, new = table.number(lines(keys), len(keys))
        assert numbers.tolist() == [index.setdefault(key, len(index)) for key in keys]
        assert new == list(index)[known:]


@given(st.lists(st.lists(KEYS, max_size=3), max_size=3))
def test_batches_share_their_words_and_each_key_is_described_once(batches):
    asked = []
    lexicon = Lexicon(lambda key: asked.append(key) or len(key) > 1)
    parts = (lexicon.encode(list(map(lines, batch))) for batch in batches)
    corpus = Corpus.concatenate(parts, lexicon.words)
    documents = [[key for key in keys if key.strip()] for batch in batches for keys in batch]
    assert list(corpus) == [[key.strip() for key in keys] for keys in documents]
    assert corpus.tags.tolist() == [
        any(map(str.isalnum, key)) * (1 + (len(key) > 1)) for keys in documents for key in keys
    ]
    assert len(asked) == len(set(asked))
    assert len(corpus.vocabulary.index) == len(corpus.vocabulary)
