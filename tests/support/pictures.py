"""Generated photos and PDFs."""

import base64
import io
import zlib

import numpy as np
import pillow_heif
from PIL import Image

pillow_heif.register_heif_opener()


def photo(kind="JPEG", size=(2400, 1800), grain=0, seed=0, sideways=False, **options):
    """Grey paper whose top left corner is red. `grain` makes the file large, as a camera's is."""
    image = Image.new("RGB", size, (200 - seed,) * 3)
    if grain:
        noise = np.random.default_rng(seed).integers(0, grain, (size[1], size[0], 3), np.uint8)
        image = Image.fromarray(np.asarray(image) - noise)
    image.paste("red", (0, 0, size[0] // 4, size[1] // 4))
    if sideways:  # as a phone that is held upright stores it
        image, exif = image.transpose(Image.Transpose.ROTATE_90), Image.Exif()
        exif[0x0112] = 6
        options["exif"] = exif.tobytes()
    encoded = io.BytesIO()
    image.save(encoded, kind, **options)
    return encoded.getvalue()


def pdf(*texts):
    """A page for each text."""
    return pdf_of(*(b"BT /F 14 Tf 72 700 Td (%s) Tj ET" % text.encode() for text in texts))


def pdf_of(*drawings):
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(drawings)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(drawings), kids),
    ]
    for drawing in map(zlib.compress, drawings):
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R" % (len(objects) + 2)
            + b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(drawing), drawing),
        ]
    content, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return content + table + end % (len(objects) + 1, len(content))


def opened(uri):
    return Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))
