"""From a path to bytes, and from bytes to text."""

import codecs
import re
from pathlib import Path

from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint
from linviz.files.reading.limits import MAX_BYTES, check_size

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
DOCUMENT_START = re.compile(r"""\s*(\{\s*"|\[\s*[\[{]|<\?xml|<!doctype|<html|%PDF-|\{\\rtf)""", re.IGNORECASE)
WORK_PER_BYTE = 50


def file_bytes(path: Path, head: int | None = None) -> bytes:
    """The file's content or, of text, only the whole lines within its first `head` bytes."""
    try:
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
    except PermissionError:
        raise Refusal(f"There is no permission to read “{path}”, or another program has locked it.") from None
    except OSError as error:
        raise Refusal(f"“{path}” cannot be read: {error.strerror}.") from None
    check_size(len(content), f"“{path.name}”")
    return content


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOK_SIGNATURES)


def decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import chardet

    # Among all encodings, the little prose of a table would often point to a wrong one.
    encoding = encoding or chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal("The file holds binary data, not a table. If it is text, name its --encoding.")
    try:
        text = content.decode(encoding)
    except LookupError:
        raise Refusal(f"There is no encoding called “{encoding}”. Try utf-8, utf-16 or cp1252.") from None
    except ValueError:
        raise Refusal(f"The file is not {encoding} text. Choose another --encoding.") from None
    if DOCUMENT_START.match(text):
        raise Refusal("The file holds JSON, markup or a document, not a table. Save it as CSV or xlsx.")
    return text, codecs.lookup(encoding).name


def _whole_lines(content: bytes) -> bytes:
    line_end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 or len(content)
    return content[: line_end + line_end % 2] if content.startswith(codecs.BOM_UTF16_LE) else content[:line_end]
