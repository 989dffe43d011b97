"""Reading the files that hold tokens, certificates and keys. No message quotes their text."""

import os
import re
import ssl
from pathlib import Path

from handloop_client.files import check_file
from handloop_protos.limits import TOKEN
from handloop_types import BadInputError

File = str | os.PathLike[str]

_KEY = re.compile(r"^-----BEGIN (\w+ )?PRIVATE KEY-----$", re.MULTILINE)


def read_lines(file: File) -> list[str]:
    """Without the space round them. A comment may be in any encoding, since a secret is ASCII."""
    check_file(path := Path(file))
    try:
        text = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}") from error
    if text.count("\0") > len(text) / 4:  # as in UTF-16, which Windows PowerShell writes
        raise BadInputError(f"{path} is not UTF-8 text; save it as UTF-8")
    return [line.strip() for line in text.splitlines()]


def words_of(line: str, count: int) -> list[str]:
    """Up to a comment. One may follow the first `count` words, of which a token may hold a `#`."""
    words = line.split()
    if line.startswith("#"):
        return []
    return words[:count] if words[count:] and words[count].startswith("#") else words


def read_token(file: File) -> str:
    lines = list(filter(None, read_lines(file)))
    match [word for line in lines for word in words_of(line, 1)] or lines:
        case [token] if TOKEN.fullmatch(token):
            return token
    raise BadInputError(
        f"{file} must hold one token and no name: at least 16 printable ASCII characters"
    )


def read_certificates(file: File) -> bytes:
    pem = _pem(file)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except ssl.SSLError, ValueError:
        raise BadInputError(f"{file} holds no whole certificate in PEM form") from None
    return pem.encode()


def read_key(file: File) -> bytes:
    pem = _pem(file)
    if not _KEY.search(pem) or re.search(r"[ ,]ENCRYPTED\b", pem):
        raise BadInputError(f"{file} must hold a private key in PEM form, with no passphrase")
    return pem.encode()


def _pem(file: File) -> str:
    """A bundle may name its authorities, in any script, between the certificates."""
    return "".join(f"{line}\n" for line in read_lines(file) if line and line.isascii())
