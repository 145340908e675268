"""Cameras and URLs: telling them from paths, and naming them without their secrets."""

import os
import re

from keras_textdet.errors import PictureError

# One slash is enough: a typing slip, or `Path`, must not turn a URL into a file name to be quoted.
_URL = re.compile(r"\s*([a-z][a-z0-9+]+):/+(.*)", re.IGNORECASE | re.DOTALL)
# Where a password can be: `user:password@`, a query, or a camera's `password=` in the path.
_SECRET = re.compile(r":.*@|\?.*=|(pass|pwd|token)\w*=", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"^(\\\\\?\\)?[a-z]:[/\\]", re.IGNORECASE)


def is_url(source: object) -> bool:
    return bool(_URL.match(str(source)))


def is_camera(source: object) -> bool:
    return isinstance(source, int) or str(source).startswith(("/dev/video", "/dev/v4l/"))


def is_live(source: object) -> bool:
    return is_camera(source) or is_url(source)


def refuse_without_scheme(source: object) -> None:
    if _lacks_scheme(source):
        raise PictureError(
            f"{public_name(source)}: no such file; a URL starts with its scheme, such as rtsp://"
        )


def _lacks_scheme(source: object) -> bool:
    """Whether this is no file, but may be a URL that was typed without its start."""
    name = str(source)
    may_hold_secret = bool(_SECRET.search(_DRIVE.sub("", name)))
    return may_hold_secret and not is_url(name) and not os.path.lexists(name)


def public_name(source: object) -> str:
    """A source's name without the parts of a URL that can hold a password."""
    if url := _URL.match(str(source)):
        return f"{url[1]}://{_without_secrets(url[2])}"
    return _without_secrets(str(source)) if _lacks_scheme(source) else str(source)


def _without_secrets(address: str) -> str:
    # Passwords are typed unescaped, so only the last @ surely ends one. If a query starts
    # before it, that @ may be inside the query's own secret, and no part is safe to show.
    credentials, _, address = address.rpartition("@")
    if re.search(r"[/?].*=", credentials):
        return "..."
    return re.split(r"[?#;&]|[^/?]*=", address)[0]
