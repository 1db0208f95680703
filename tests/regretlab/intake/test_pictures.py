"""Photos and PDFs become pictures that a page can show, at a bounded cost."""

import base64
import io
import os
import signal
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from regretkit.reading.cells import Cell
from regretkit.reading.pictures import Gatherer, as_uri
from regretlab.intake import pictures as limits_of
from regretlab.intake.pictures import Pictures
from regretlab.limits import Limits
from regretlab.markdown import render
from regretlab.result.answers import fingerprint
from regretlab.sandbox import decoder
from regretlab.sandbox.faults import MachineFault
from support.courses import CHECKOUT
from support.pictures import opened, pdf, pdf_of, photo


@pytest.fixture(scope="module")
def pictures():
    with Pictures(CHECKOUT, "landlock", Limits()) as shared:
        yield shared


@pytest.fixture
def own():
    """For a test that spends a submission's limits."""
    with Pictures(CHECKOUT, "landlock", replace(Limits(), memory_mb=300)) as fresh:
        yield fresh


def decoders():
    return [p for p in psutil.Process().children() if "decoder_main" in " ".join(p.cmdline())]


def gathered(source, files, kind="markdown", **stored):
    return Gatherer(files.get).answer([Cell(1, kind, source, stored=stored)])


def is_red(image, x, y):
    red, green, _ = image.convert("RGB").getpixel((x * image.width, y * image.height))
    return red > 200 and green < 60


@pytest.mark.parametrize(
    ("kind", "size", "shown"),
    [
        ("JPEG", (3000, 4000), (1500, 2000)),
        ("HEIF", (240, 320), (240, 320)),
        ("TIFF", (300, 400), (300, 400)),
    ],
)
def test_a_phones_photo_is_scaled_and_the_right_way_up(pictures, kind, size, shown):
    (page,) = pictures.pages(photo(kind, size, sideways=True)).shown
    image = opened(page.uri)
    assert (image.format, image.size, dict(image.getexif())) == ("JPEG", shown, {})
    assert is_red(image, 0.1, 0.1) and not is_red(image, 0.9, 0.1) and not is_red(image, 0.1, 0.9)


@pytest.mark.parametrize(
    ("kind", "mode", "paper", "grey"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), 255),  # a tablet's notes
        ("PNG", "LA", (0, 0), 255),
        ("PNG", "I;16", 32768, 128),
        ("TIFF", "1", 1, 255),
        ("JPEG", "CMYK", (0, 0, 0, 0), 255),
        ("BMP", "P", (90, 90, 90), 90),
    ],
)
def test_paper_keeps_its_colour(pictures, kind, mode, paper, grey):
    encoded = io.BytesIO()
    Image.new(mode, (200, 17_000) if kind != "PNG" else (2900, 2900), paper).save(encoded, kind)
    (page,) = pictures.pages(encoded.getvalue()).shown
    assert page.uri.startswith("data:image/jpeg")
    assert opened(page.uri).convert("L").getpixel((9, 9)) == pytest.approx(grey, abs=2)


@pytest.mark.parametrize("kind", ["JPEG", "GIF", "WEBP"])
def test_a_small_picture_is_left_alone(pictures, kind):
    content = photo(kind, (400, 300))
    assert [page.uri for page in pictures.pages(content).shown] == [as_uri(content)]


def test_figures_and_other_files_start_no_process(own):
    before = decoders()
    answer = gathered("![](plot.png)", {"plot.png": photo("PNG", (900, 600))})
    assert own.displayable(answer) == answer
    assert own.pages(b"words").left_out("a.txt") == (
        "a.txt is not shown, because it is not a picture or a PDF."
    )
    assert (own.texts(b"words"), decoders()) == ([], before)


def test_a_pdf_gives_each_page_with_its_text(pictures):
    content = pdf("Question 1", "Question 2")
    pages = pictures.pages(content)
    assert [page.text for page in pages.shown] == ["Question 1", "Question 2"]
    assert pictures.texts(content) == ["Question 1", "Question 2"]
    image = opened(pages.shown[1].uri).convert("L")
    assert image.height > 2000 and image.getextrema()[0] < 50 and image.getpixel((9, 9)) > 250


def test_a_scanners_tiff_gives_each_page(pictures):
    content = photo("TIFF", (30, 40), save_all=True, append_images=[Image.new("L", (50, 60))])
    assert [opened(page.uri).size for page in pictures.pages(content).shown] == [(30, 40), (50, 60)]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("markdown", "[q2.pdf](q2.pdf)"),
        ("markdown", "See [my proof](<q2.pdf#page=2> 'Title'), and [again](q2.pdf)."),
        ("markdown", "See [my proof][1].\n\n[1]: q2.pdf"),
        ("markdown", "![](q2.pdf)"),
        ("markdown", '<a href="q2.pdf">proof</a>'),
        ("markdown", "<embed type='application/pdf' src='q2.pdf'>"),
        ("markdown", '<iframe src="q2.pdf" width=600></iframe>'),
        ("markdown", "<object data=q2.pdf></object>"),
        ("code", "IFrame('q2.pdf', 600, 400)"),
        ("code", 'display(Image(\n    filename="q2.pdf"))'),
    ],
)
def test_a_file_shows_however_the_answer_points_to_it(pictures, kind, source):
    content = pdf("Question 1", "Question 2")
    answer = pictures.displayable(gathered(source, {"q2.pdf": content}, kind))
    page = BeautifulSoup(render(answer.text, answer.pictures), "html.parser")
    assert [image["src"] for image in page("img")] == [p.uri for p in pictures.pages(content).shown]
    assert not answer.lost
    assert gathered(source, {}, kind).lost == [
        "q2.pdf is a file that does not come with the notebook."
    ]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("markdown", "$[PV](s, a)$, [below](#proof), [paper](https://example.org/a.pdf)"),
        ("markdown", "`[q2.pdf](q2.pdf)`"),
        ("code", "plt.savefig('q.png')\n# Image('q.png')"),
    ],
)
def test_what_only_looks_like_a_link_to_a_file_is_left_as_typed(kind, source):
    answer = gathered(source, {}, kind)
    assert source in answer.text and not answer.lost


def test_a_file_whose_output_was_saved_need_not_come_too():
    outputs = [{"data": {"image/png": base64.b64encode(photo("PNG", (9, 9))).decode()}}]
    answer = gathered("Image('q.png')", {}, "code", outputs=outputs)
    assert (len(answer.pictures), answer.lost) == (1, [])


def test_a_pasted_heic_shows(pictures):
    bundle = {"image/heic": base64.b64encode(photo("HEIF", (240, 320))).decode()}
    answer = gathered("![](attachment:a.heic)", {}, attachments={"a.heic": bundle})
    (uri,) = pictures.displayable(answer).pictures.values()
    assert opened(uri).format == "JPEG"


def test_an_answers_fingerprint_is_that_of_the_bytes_that_were_handed_in(pictures):
    content = photo()
    answer = gathered("So: ![](a.jpg)", {"a.jpg": content})
    shown = pictures.displayable(answer)
    assert shown.pictures != answer.pictures and fingerprint(shown) == fingerprint(answer)
    # Another file that is scaled to the very same picture is another answer.
    other = pictures.displayable(gathered("So: ![](a.jpg)", {"a.jpg": content + b"\0"}))
    assert other.pictures == shown.pictures and fingerprint(other) != fingerprint(shown)


def test_pages_past_a_limit_are_said_to_be_left_out(own, monkeypatch):
    monkeypatch.setattr(limits_of, "MOST_PAGES", 2)
    own._pages_left, long = 3, pdf("a", "b", "c")
    answer = own.displayable(
        gathered("[a](a.pdf) [b](b.pdf)", {"a.pdf": long, "b.pdf": pdf(*"de")})
    )
    assert answer.lost == [
        "a.pdf is not shown past page 2, because that is the limit for a file, and it has 3 pages.",
        "b.pdf is not shown past page 1, because a submission may show 100 photos and pages.",
    ]
    page = BeautifulSoup(render(answer.text, answer.pictures), "html.parser")
    assert [said.text for said in page.select(".lost")] == answer.lost
    assert len(page("img")) == 3


def png_bomb():
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(10**6)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def test_a_bad_file_says_why_and_the_next_is_still_shown(own, monkeypatch):
    monkeypatch.setattr(decoder, "PAGE_CPU_SECONDS", 0.7)
    endless = pdf_of(b"", b"0 0 m 595 842 l 0 842 l 595 0 l f " * 200_000)
    files = [png_bomb(), b"%PDF-1.4 and no more", endless, pdf("fine")]
    assert [own.pages(content).left_out("It") for content in files] == [
        "It is not shown, because it needs too much memory to draw.",
        "It is not shown, because it is damaged.",
        "It is not shown past page 1, because it takes too long to draw.",
        "",
    ]


def started(pictures):
    others = decoders()
    pictures.pages(pdf("first"))
    (process,) = set(decoders()) - set(others)
    return process


def test_the_decoder_is_confined_and_its_crash_costs_one_file(own):
    process = started(own)
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    status = dict(line.split(":\t", 1) for line in lines)
    assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")
    assert "PYTEST_CURRENT_TEST" not in process.environ()

    os.kill(process.pid, signal.SIGSEGV)

    assert [own.pages(pdf(text)).problem for text in "ab"] == ["it is damaged", ""]


def test_a_decoder_that_the_machine_kills_is_no_fault_of_the_file(own):
    started(own).kill()
    with pytest.raises(MachineFault):
        own.pages(pdf("a"))


def test_a_submissions_bad_files_share_one_limit_of_time(monkeypatch):
    monkeypatch.setattr(decoder, "SUBMISSION_CPU_SECONDS", 1)
    with Pictures(CHECKOUT, "landlock", Limits()) as pictures:
        problems = {pictures.pages(b"%%PDF-%d" % number).problem for number in range(1000)}
    assert problems == {"it is damaged", "the submission's pictures take too long to draw"}
