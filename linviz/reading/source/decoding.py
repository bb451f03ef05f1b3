"""From a path to bytes, and from bytes to text."""

import codecs
import errno
import os
import re
import sys
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from linviz.base.notices import Refusal, option
from linviz.base.pacing import checkpoint
from linviz.reading.findings import Findings, quoted
from linviz.reading.limits import MAX_BYTES, check_size

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
DOCUMENT_START = re.compile(r"""\s*(\{\s*"|\[\s*[\[{]|<\?xml|<!doctype|<html|%PDF-|\{\\rtf)""", re.IGNORECASE)
NOT_ASCII = re.compile(r"[^\0-\x7f]")
OTHER_ENCODINGS = "such as cp1250 (Central European), cp1251 (Cyrillic), gb18030 or big5 (Chinese), or shift-jis"
WORK_PER_BYTE = 50
STANDARD_INPUT = Path("-")


def file_bytes(path: Path, head: int | None = None) -> bytes:
    """The file's content or, of text, only the whole lines within its first `head` bytes."""
    try:
        if path == STANDARD_INPUT:
            if sys.stdin is None:
                raise Refusal("There is no standard input to read.")
            return _piped(sys.stdin.buffer)
        if path.is_dir():
            raise Refusal(f"“{path}” is a folder, not a file.")
        size = path.stat().st_size
        check_size(size, f"“{path.name}”")
        with path.open("rb") as file:
            if head and size > head and not is_workbook(file.peek()):
                return _whole_lines(file.read(head))
            checkpoint(work=size * WORK_PER_BYTE)
            # A pipe has no size to check beforehand.
            content = file.read(size or MAX_BYTES + 1)
    except FileNotFoundError:
        raise Refusal(f"The file “{path}” does not exist.") from None
    except PermissionError as error:
        # Windows reports a lock as it does a lack of permission, but then the file's permissions allow the read.
        if error.errno == errno.EACCES and os.access(path, os.R_OK):
            raise Refusal(
                f"“{path}” is locked, most likely because it is open in Excel. Close it there, or save a copy."
            ) from None
        raise Refusal(f"There is no permission to read “{path}”.") from None
    except OSError as error:
        raise Refusal(f"“{path}” cannot be read: {error.strerror}.") from None
    check_size(len(content), f"“{path.name}”")
    return content


@lru_cache(maxsize=1)
def _piped(stream: BinaryIO) -> bytes:
    """Read standard input. It is cached, because a table may be read twice and a pipe gives its bytes once."""
    content = stream.read(MAX_BYTES + 1)
    check_size(len(content), "Standard input")
    return content


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOK_SIGNATURES)


def decoded(content: bytes, chosen: str | None, findings: Findings) -> tuple[str, str]:
    """Decode the bytes. Returns the text and the name of its encoding."""
    import chardet

    # Among all encodings, the little prose of a table would often point to a wrong one.
    encoding = chosen or chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal("The file holds binary data, not a table. If it is text, name its " + option("encoding") + ".")
    try:
        text = content.decode(encoding)
    except LookupError:
        raise Refusal(f"There is no encoding called “{encoding}”. Try utf-8, utf-16 or cp1252.") from None
    except ValueError:
        raise Refusal(
            f"The file is not {encoding} text. Choose another " + option("encoding") + f", {OTHER_ENCODINGS}."
        ) from None
    if DOCUMENT_START.match(text):
        raise Refusal("The file holds JSON, markup or a document, not a table. Save it as CSV or xlsx.")
    encoding = codecs.lookup(encoding).name
    if not chosen and not encoding.startswith(("ascii", "utf")) and (foreign := NOT_ASCII.search(text)):
        line = text.count("\n", 0, foreign.start()) + 1
        start = max(text.rfind("\n", 0, foreign.start()) + 1, foreign.start() - 20)
        sample = text[start : start + 60].splitlines()[0]
        findings.add(
            "encoding-guessed",
            f"Guessed that the text is Western European ({encoding}). If line {line} looks garbled ({quoted(sample)}), "
            "choose another " + option("encoding") + f", {OTHER_ENCODINGS}.",
        )
    return text, encoding


def _whole_lines(content: bytes) -> bytes:
    line_end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 or len(content)
    return content[: line_end + line_end % 2] if content.startswith(codecs.BOM_UTF16_LE) else content[:line_end]
