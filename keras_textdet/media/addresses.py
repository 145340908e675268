"""Cameras and URLs: telling them from paths, and naming them without their secrets."""

import re

# One slash is enough: a typing slip, or `Path`, must not turn a URL into a file name to be quoted.
_URL = re.compile(r"\s*([a-z][a-z0-9+]+):/+(.*)", re.IGNORECASE | re.DOTALL)


def is_url(source: object) -> bool:
    return bool(_URL.match(str(source)))


def is_camera(source: object) -> bool:
    return isinstance(source, int) or str(source).startswith(("/dev/video", "/dev/v4l/"))


def is_live(source: object) -> bool:
    return is_camera(source) or is_url(source)


def public_name(source: object) -> str:
    """A source's name without the parts of a URL that can hold a password."""
    url = _URL.match(str(source))
    if not url:
        return str(source)
    # Passwords are typed unescaped, so only the last @ surely ends one. If a query starts
    # before it, that @ may be inside the query's own secret, and no part is safe to show.
    credentials, _, address = url[2].rpartition("@")
    if re.search(r"[/?].*=", credentials):
        return f"{url[1]}://..."
    return f"{url[1]}://" + re.split(r"[?#;&]|[^/?]*=", address)[0]
