"""The text of a file that a spreadsheet saved, unless it would be garbled."""

import re
from itertools import islice
from pathlib import Path

from regretlab.errors import RegretlabError

# Tried after a byte order mark. Latin-1 takes any bytes, so the library never comes to guess.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_ALPHABETS = {
    "Catalan and Italian": "àçèéìíïòóùúü",
    "Czech, as far as Windows-1252 has it": "áéíóšúýž",
    "Danish and Norwegian": "åæéø",
    "Dutch": "áèéëíïóöúü",
    "Estonian, Finnish, German and Swedish": "åäéõöšßüž",
    "French": "àâçèéêëîïôœùûüÿ",
    "Hungarian and Spanish": "áéíñóöúü",
    "Icelandic": "áæðéíóöúýþ",
    "Portuguese": "àáâãçéêíóôõúü",
}
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[\x80-\uffff][A-Za-z\x80-\uffff]{0,40}")
_PUNCTUATION = re.compile(r"^[¿¡¼¾³]|[\xa0\xad‘’“”„«»–—…•´·°ºª€£§²½×÷±©®™]|^µ")
_UNLIKELY = re.compile(
    r"[À-ÿ]{4}|^[À-Þ][¡-ÿ]+$"  # another script
    r"|[a-zà-ÿ][À-ÖØ-ÞŠŽŸŒ](?![a-z]{3})"  # a capital out of place, as MacÉinrí's is not
    r"|[ÂÃÅ][^A-Za-zÀ-ÿ]|â€"  # UTF-8
    r"|\Bþ(?![joóræ])"  # Turkish ş
    r"|[ºª][a-z]|ã(?![eios])[a-z]"  # Romanian ş and ă
    r"|(?:õ|iæ)\b"  # Hungarian ő, Croatian ć
)
_ENOUGH_WORDS = 10_000


def decode(path: Path, content: bytes) -> str:
    from bs4 import UnicodeDammit  # slow to import

    # A line end, as the library logs a warning about an empty file.
    decoded = UnicodeDammit(content or b"\n", user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise RegretlabError(
            f"{path.name} is not text, or is UTF-16 that is damaged or has no byte order mark. "
            'Save it as "CSV UTF-8", or as an .xlsx workbook.'
        )
    if decoded.original_encoding in _ENCODINGS[1:]:
        for word in islice(_WORD.finditer(text), _ENOUGH_WORDS):
            if not _is_western(word[0]):
                before = text[: word.start()]
                line = 1 + max(before.count("\n"), before.count("\r"))
                raise RegretlabError(
                    f"{path.name}, line {line}: {word[0][-40:]!r} looks garbled. The file is not "
                    'valid UTF-8, and does not seem to be Windows-1252. Save it as "CSV UTF-8".'
                )
    return text


def _is_western(word: str) -> bool:
    parts = _PUNCTUATION.split(word.lower())
    accents = ({letter for letter in part if not letter.isascii()} for part in parts if part)
    return not _UNLIKELY.search(word) and all(
        any(letters.issubset(alphabet) for alphabet in _ALPHABETS.values()) for letters in accents
    )
