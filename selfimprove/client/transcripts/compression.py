"""Open a transcript, whether or not it has been compressed."""

import bz2
import gzip
import lzma
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import zstandard

from selfimprove.client.transcripts.logs import NotATranscript
from selfimprove.core import limits

_BUFFER_BYTES = 128 * 1024  # most lines outgrow the default, and would be read in pieces
_BY_MAGIC: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x28\xb5\x2f\xfd": lambda file: zstandard.open(file, closefd=False),
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a transcript's file, decompressing it if need be.

    As readers seek, a compressed one is first unpacked to a nameless file.
    """
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        head = file.read(max(map(len, _BY_MAGIC)))
        file.seek(0)
        unpack = next((it for magic, it in _BY_MAGIC.items() if head.startswith(magic)), None)
        if unpack is None:
            yield file
            return
        with tempfile.TemporaryFile(buffering=_BUFFER_BYTES) as plain, unpack(file) as packed:
            try:
                while chunk := packed.read(_BUFFER_BYTES):
                    if plain.tell() + plain.write(chunk) > limits.UNPACKED_BYTES:
                        size = limits.UNPACKED_BYTES // 1024**2
                        raise NotATranscript(f"more than {size:,} MiB when unpacked")
            except (EOFError, OSError, lzma.LZMAError, zlib.error, zstandard.ZstdError) as error:
                raise NotATranscript(f"compressed, and cannot be unpacked: {error}") from error
            if not plain.tell():
                raise NotATranscript("compressed, and empty or cut short")
            plain.flush()
            yield cast("BinaryIO", plain)
