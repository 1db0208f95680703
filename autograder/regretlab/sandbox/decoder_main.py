"""The process that decodes photos and PDFs. The decoders are C, and the files are a student's."""

import io
import math
import os
import sys

import msgspec
import pillow_heif
import pypdfium2 as pdfium
from PIL import Image, ImageFile, ImageOps

from regretkit.reading.pictures import kind_of
from regretlab.limits import Limits
from regretlab.sandbox import Confinement
from regretlab.sandbox.decoder import DAMAGED, TOO_MUCH_MEMORY, Reply, Request
from regretlab.sandbox.wire import Channel

_PIXELS = 3_000_000  # 2000 by 1500, or a sheet of paper at 170 dots an inch
_LONGEST_SIDE = 16_000
_SMALL_BYTES = 600_000
_LONGEST_TEXT = 20_000  # characters on a page
_IN_BROWSERS = ("PNG", "JPEG", "GIF", "WEBP")


def main() -> None:
    channel = Channel(os.dup(0), os.dup(1))
    settings = tuple[Confinement, Limits, list[str]]
    kind, limits, readable = msgspec.msgpack.decode(channel.read(), type=settings)
    pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False)
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # memory is capped, and a JPEG is scaled as it is decoded
    ImageFile.LOAD_TRUNCATED_IMAGES = True  # as a browser does
    if sys.platform == "linux":
        from regretlab.sandbox.confine import confinement

        confinement(kind, limits, None, readable, [])()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    channel.send(b"")
    content = b""
    while True:
        request = msgspec.msgpack.decode(channel.read(), type=Request)
        content = channel.read() or content
        channel.send(msgspec.msgpack.encode(_reply(content, request)))


def _reply(content: bytes, request: Request) -> Reply:
    decode = _pdf_page if kind_of(content) == "application/pdf" else _photo
    try:
        return decode(content, request)
    except MemoryError:
        return Reply(problem=TOO_MUCH_MEMORY)
    except Exception as error:
        is_locked = getattr(error, "err_code", None) == pdfium.raw.FPDF_ERR_PASSWORD
        return Reply(problem="it needs a password" if is_locked else DAMAGED)


def _pdf_page(content: bytes, request: Request) -> Reply:
    with pdfium.PdfDocument(content) as document:
        document.init_forms()
        page = document[request.page]
        text = page.get_textpage().get_text_bounded()[:_LONGEST_TEXT]
        reply = Reply(len(document), text=text.replace("\r\n", "\n"))
        if request.draw:
            scale = min(_scale(*page.get_size()), 3)  # from 72 dots an inch
            reply.jpeg = _jpeg(page.render(scale=scale).to_pil())
        return reply


def _photo(content: bytes, request: Request) -> Reply:
    image: Image.Image = Image.open(
        io.BytesIO(content), formats=[*_IN_BROWSERS, "HEIF", "TIFF", "BMP"]
    )
    # A scanner's TIFF has pages. The other frames of a photo are previews.
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if request.page:
        image.seek(request.page)
    scale = _scale(*image.size)
    if scale >= 1 and len(content) <= _SMALL_BYTES and image.format in _IN_BROWSERS:
        image.load()
        return Reply(pages)
    width, height = (max(1, round(side * min(scale, 1))) for side in image.size)
    image.draft(None, (width, height))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
        image = image.convert("I").point(lambda value: value / 256)
    if image.mode not in ("L", "RGB", "RGBA"):
        grey = image.mode in ("1", "I", "F")
        image = image.convert("L" if grey else "RGBA" if image.has_transparency_data else "RGB")
    if (scale := _scale(*image.size)) < 0.95:
        width, height = (max(1, round(side * scale)) for side in image.size)
        image = image.resize((width, height), Image.Resampling.HAMMING)
    return Reply(pages, _jpeg(image))


def _scale(width: float, height: float) -> float:
    """By area, so that a long strip of screenshots stays readable."""
    return min(math.sqrt(_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))


def _jpeg(image: Image.Image) -> bytes:
    """On white, and without the photo's metadata, which may say where it was taken."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image.info.clear()
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, "JPEG", quality=75, optimize=True)
    return encoded.getvalue()
