"""Searchable PDF. Pages are written as they come, so a book of any length needs the memory of one."""

import io
import zlib
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from PIL import Image

from collatio.formats import pdf_text
from collatio.formats.leaf import Leaf

_DPI = 300  # unless the scan gives a likely one
_LONGEST = 14_400  # points; viewers refuse a larger page
_SPACES = {"1": "DeviceGray", "L": "DeviceGray", "RGB": "DeviceRGB", "CMYK": "DeviceCMYK"}
# What takes the unit square onto itself after so many quarter turns clockwise.
_TURNS = ("1 0 0 1 0 0", "0 -1 1 0 0 1", "-1 0 0 -1 1 1", "0 1 -1 0 1 0")


class Scan(NamedTuple):
    image: bytes | Image.Image  # a JPEG, which goes in as it is, or pixels, which go in without loss
    turns: int = 0  # quarters, clockwise, to stand upright
    dpi: float | None = None


def write(pages: Iterable[tuple[Leaf, Scan]], file: BinaryIO) -> None:
    pdf, characters = _File(file), pdf_text.Characters()
    tree, font = pdf.reserve(), pdf.reserve()
    kids, labels, title = [], list[str](), ""
    for leaf, scan in pages:
        width, height = leaf.size
        dpi = scan.dpi if scan.dpi and 100 <= scan.dpi <= 2400 else _DPI
        scale = min(72 / dpi, _LONGEST / max(width, height))
        content = [
            f"{scale:.6f} 0 0 {scale:.6f} 0 0 cm",
            f"q {width} 0 0 {height} 0 0 cm {_TURNS[scan.turns % 4]} cm /I Do Q",
            *pdf_text.layer(leaf, characters),
        ]
        resources = f"/Font << /F {font} >> /XObject << /I {_image(pdf, scan.image)} >>"
        kids.append(
            pdf.add(
                f"/Type /Page /Parent {tree} /MediaBox [0 0 {width * scale:.3f} {height * scale:.3f}] "
                f"/Resources << {resources} >> /Contents {pdf.deflate(chr(10).join(content).encode())}"
            )
        )
        labels.append(f"{len(labels)} << /P {_string(leaf.page.label or str(len(kids)))} >>")
        title = leaf.page.document.title if leaf.page.document else ""
    _font(pdf, font, characters)
    pdf.add(f"/Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}]", name=tree)
    # No /Direction /R2L for Arabic: PDFium would then reverse the words of a footnote in Latin script.
    root = f"/Type /Catalog /Pages {tree} /PageLabels << /Nums [{' '.join(labels)}] >>"
    pdf.close(pdf.add(root), pdf.add(f"/Title {_string(title)} /Producer (Collatio)"))


class _File:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._offsets = file, dict[str, int]()
        file.write(b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n")

    def reserve(self) -> str:
        name = f"{len(self._offsets) + 1} 0 R"
        self._offsets[name] = 0
        return name

    def add(self, entries: str, stream: bytes | None = None, name: str = "") -> str:
        name = name or self.reserve()
        self._offsets[name] = self._file.tell()
        self._file.write(f"{name.removesuffix('R')}obj\n<< {entries}".encode())
        if stream is None:
            self._file.write(b" >>\nendobj\n")
        else:
            self._file.write(b" /Length %d >>\nstream\n%b\nendstream\nendobj\n" % (len(stream), stream))
        return name

    def deflate(self, stream: bytes, entries: str = "") -> str:
        return self.add(f"{entries} /Filter /FlateDecode", zlib.compress(stream))

    def close(self, root: str, info: str) -> None:
        size, start = len(self._offsets) + 1, self._file.tell()
        table = "".join(f"{offset:010d} 00000 n \n" for offset in self._offsets.values())
        trailer = f"trailer\n<< /Size {size} /Root {root} /Info {info} >>\nstartxref\n{start}\n%%EOF\n"
        self._file.write(f"xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode())


def _image(pdf: _File, image: bytes | Image.Image) -> str:
    opened = Image.open(io.BytesIO(image)) if isinstance(image, bytes) else image
    entries = (
        f"/Type /XObject /Subtype /Image /Width {opened.width} /Height {opened.height} "
        f"/ColorSpace /{_SPACES[opened.mode]} /BitsPerComponent {1 if opened.mode == '1' else 8}"
    )
    if not isinstance(image, bytes):
        return pdf.deflate(image.tobytes(), entries)
    inverted = opened.mode == "CMYK" and "adobe" in opened.info
    return pdf.add(entries + " /Decode [1 0 1 0 1 0 1 0]" * inverted + " /Filter /DCTDecode", image)


def _font(pdf: _File, name: str, characters: pdf_text.Characters) -> None:
    data, ascent, descent = pdf_text.font(), pdf_text.ASCENT, pdf_text.DESCENT
    descriptor = pdf.add(
        f"/Type /FontDescriptor /FontName /Invisible /Flags 5 /ItalicAngle 0 /StemV 80 /CapHeight {ascent} "
        f"/FontBBox [0 {descent} {pdf_text.ADVANCE} {ascent}] /Ascent {ascent} /Descent {descent} "
        f"/FontFile2 {pdf.deflate(data, f'/Length1 {len(data)}')}"
    )
    glyphs = pdf.deflate(b"\0\1" * (len(characters.codes) + 1))
    descendant = pdf.add(
        f"/Type /Font /Subtype /CIDFontType2 /BaseFont /Invisible /DW {pdf_text.ADVANCE} "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> "
        f"/FontDescriptor {descriptor} /CIDToGIDMap {glyphs}"
    )
    entries = f"/DescendantFonts [{descendant}] /ToUnicode {pdf.deflate(characters.to_unicode())}"
    pdf.add(f"/Type /Font /Subtype /Type0 /BaseFont /Invisible /Encoding /Identity-H {entries}", name=name)


def _string(text: str) -> str:
    return f"<feff{text.encode('utf-16-be', 'replace').hex()}>"
