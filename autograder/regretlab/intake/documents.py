"""The words of a Word or OpenDocument file, without its layout."""

import html
import io
import re
import zipfile

from regretkit.intake.archives import DAMAGE, read_entry

_BODIES = ("word/document.xml", "content.xml")
_LARGEST_BODY = 20_000_000  # bytes
_PARAGRAPH_END = re.compile(r"</(?:w:p|text:p|text:h)>")
# A formula's text alone would misquote it: t/10 would read "t10".
_NOT_TEXT = re.compile(r"<(m:oMath|w:drawing|draw:frame)[ >].*?(?:</\1>|\Z)", re.DOTALL)


def text_of_document(content: bytes) -> str:
    """Empty for any other file."""
    if not content.startswith(b"PK") or content.count(b"PK\x01\x02") > 1000:
        return ""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [e for e in archive.infolist() if e.filename in _BODIES]
            if not entries or entries[0].file_size > _LARGEST_BODY:
                return ""
            body = read_entry(archive, entries[0]).decode(errors="replace")
    except DAMAGE:
        return ""
    body = _NOT_TEXT.sub(lambda part: "[formula]" if "Math" in part[1] else "[picture]", body)
    return html.unescape(re.sub(r"<[^<>]*>", "", _PARAGRAPH_END.sub("\n", body))).strip()
