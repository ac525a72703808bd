import re

import ipadic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscnn.corpus import tokenizer
from newscnn.corpus.corpus import CONTENT
from newscnn.corpus.filtering import Filter
from newscnn.corpus.reading import read_labelled
from newscnn.corpus.tokenizer import Tokenizer, processes, segmenters
from newscnn.corpus.tokenizer.cleaning import normalise
from newscnn.corpus.tokenizer.languages import lemmatised


def tokens(text, **settings):
    return next(iter(Tokenizer(**settings).encode([text])[0]))


@pytest.mark.parametrize("name", ["zh", "ja", "ko", "en-test"])
def test_the_language_is_judged_from_the_script(sample, name):
    texts = [document.text for document in read_labelled(sample / f"{name}.tsv")]
    assert Tokenizer().encode(texts)[1].lang == name[:2]


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("我们在北京学习。", ["北京", "学习"]),
        ("東京で雨が降る。", ["東京", "雨", "降る"]),
        ("서울에 비가 많다.", ["서울", "비", "많"]),
        ("Ｒain isn’t due!", ["rain", "isn't", "due"]),
    ],
)
def test_content_words(text, content):
    corpus = Tokenizer().encode([text])[0]
    assert list(corpus.keep(corpus.tags == CONTENT)) == [content]


def test_jieba_is_silent_and_gives_no_whitespace(python):
    result = python("-m", "newscnn", "tokenize", "--tokenizer", "jieba", input="北京　下雨  了\n")
    assert (result.stdout, result.stderr) == ("北京 下雨 了\n", "")


def test_megabytes_on_one_line_and_a_nul_lose_nothing():
    text = "東京で雨が降る。" * 100_000 + "\0" + " " * 80_000 + "大阪\ud800"
    assert "".join(tokens(text)) == "東京で雨が降る。" * 100_000 + "大阪"


def test_korean_jamo_survive():
    assert "".join(tokens("좋다 ㅋㅋㅠㅠ", lang="ko")) == "좋다ㅋㅋㅠㅠ"


def test_a_dictionary_path_may_hold_a_space(tmp_path, monkeypatch):
    (tmp_path / "my words").symlink_to(ipadic.DICDIR)
    monkeypatch.setattr(ipadic, "DICDIR", str(tmp_path / "my words"))
    assert segmenters.SEGMENTERS["mecab"]("ja").cut("雨").strip() == "雨\t名詞"


def test_user_words_stay_whole():
    assert tokens("他在云原生大会", user_words=("云原生大会",))[-1] == "云原生大会"
    assert tokens("New York, new yorker", user_words=("New York",)) == [
        "new_york",
        ",",
        "new",
        "yorker",
    ]


def test_markup_and_lemmas():
    corpus = Tokenizer(strip_markup=True).encode(["<b>Mice</b> &amp; cats https://a.example/x"])[0]
    assert list(lemmatised(corpus)) == [["mouse", "&", "cat"]]


def test_segmented_text_is_taken_as_it_is():
    assert tokens("Ａ b. B.", name="whitespace") == ["Ａ", "b.", "B."]


@given(st.text("ab \t\n\r\x1c\x85\xa0\u3000\u200b\0"))
def test_segmented_text_is_cut_as_python_cuts_it(text):
    assert tokens(text, name="whitespace") == text.split()


def test_worker_processes_give_the_same_corpus(sample, monkeypatch):
    monkeypatch.setattr(tokenizer, "BATCH_CHARACTERS", 200)
    monkeypatch.setattr(processes, "WORTHWHILE", 0)
    texts = [document.text for document in read_labelled(sample / "zh.tsv")]
    one, two = (Tokenizer().encode(texts, workers)[0] for workers in (1, 2))
    assert one.digest() == two.digest()


def test_a_stream_that_forgets_its_words_gives_the_same_tokens(sample, monkeypatch):
    monkeypatch.setattr(tokenizer, "REMEMBERED", 50)
    texts = [document.text for document in read_labelled(sample / "zh.tsv")]
    whole, settled = Tokenizer().encode(texts)
    parts = list(settled.stream(([text] for text in texts), workers=1))
    assert [tokens for part in parts for tokens in part] == list(whole)


@given(st.text("ab1_é'’ .-\u2028"))
def test_words_and_marks_are_those_of_the_plain_pattern(text):
    assert tokens(text, name="regex") == re.findall(r"\w+(?:'\w+)*|\S", text.replace("’", "'"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("ที่นี่ OK", "ที่ นี่ ok"),
        ("Die Größe, l’été", "die größe , l'été"),
        ("苹果发布iPhone，Nestlé访问Москва", "苹果 发布 iphone , nestlé 访问 москва"),
        ("北京下雨了 서울에 비", "北京 下雨 了 서울 에 비"),
        ("東京で雨が降る", "東京 で 雨 が 降る"),
        ("我们在北京学习", "我们 在 北京 学习"),
        ("Rain isn't due", "rain isn't due"),
    ],
)
@pytest.mark.parametrize("main", ["en", "zh", "ja", "ko"])
def test_each_text_is_cut_by_its_own_script(text, expected, main):
    assert tokens(text, lang=main, name="regex", by_script=True) == expected.split()


@given(st.text("a é中国の한글ก่हि.ー\u200c"), st.sampled_from(["en", "zh", "ja", "ko"]))
def test_no_mixture_of_scripts_loses_a_letter(text, main):
    kept = "".join(tokens(text, lang=main, name="regex", by_script=True))
    assert kept == normalise(text).replace(" ", "")


def test_a_forced_language_and_a_stored_model_keep_their_rules():
    assert tokens("北京下雨", lang="en") == ["北京下雨"]
    assert tokens("भाषा", lang="en", name="regex", version=1) == ["भ", "ा", "ष", "ा"]


def test_a_mixed_corpus_is_described_and_only_english_loses_english_stop_words(sample, news):
    chinese = [document.text for document in read_labelled(sample / "zh.tsv")]
    corpus, mixed = Tokenizer().encode(news.texts[:240] + chinese)
    assert mixed.languages == ("en", "zh") and "80% Latin, 20% Han" in mixed.describe(corpus)
    assert list(mixed.encode(["비가 많다"])[0]) == [["비", "가", "많", "다"]]  # with no dictionary
    corpus, german = Tokenizer().encode(["Er will also in die Stadt, was so lange dauert"] * 20)
    assert german.languages == ("other",)
    assert "will" in next(iter(Filter("content").settled(*german.languages)(corpus)))
