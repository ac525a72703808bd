"""What happens to a text before it is cut into words."""

import html
import re
import unicodedata

# Control characters and lone surrogates make MeCab stop early, or raise.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\ufeff]")
JAMO = re.compile("([\u3130-\u318f][\u3130-\u318f]*)")  # spelled twice, it is found much sooner
PIECE = 1000  # characters. One ends, if it can, before a character that joins nothing on its left
PIECES = re.compile(
    f".{{1,{PIECE}}}(?=[ -~\u3041-\u3096\u4e00-\u9fff\uac00-\ud7a3]|$)|.{{1,{PIECE}}}"
)
MARKUP = re.compile(r"</?[a-zA-Z!][^<>]*>|(?:https?://|www\.)[!-~]+")


def normalise(text: str) -> str:
    """NFKC and lower case. Korean jamo such as ㅋㅋ are left alone, since NFKC would fuse them."""
    text = text if text.isprintable() else UNPRINTABLE.sub(" ", text)
    if text.isascii():
        return text.lower()
    pieces = JAMO.split(text)
    pieces[::2] = map(_nfkc, pieces[::2])
    return "".join(pieces).lower()


def _nfkc(text: str) -> str:
    """In pieces, because sorting a run of combining marks takes quadratic time."""
    if len(text) <= PIECE:
        # NFKC by its definition. On Chinese the second step has nothing to do, and sees so quickly.
        return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text))
    return "".join(map(_nfkc, PIECES.findall(text)))


def opening(text: str) -> str:
    """More than an encoder reads, with single spaces."""
    return " ".join(text.lstrip()[:10_000].split())[:1280]


def strip_markup(text: str) -> str:
    """Remove HTML tags and web addresses, and decode entities such as &amp;."""
    return html.unescape(MARKUP.sub(" ", text))
