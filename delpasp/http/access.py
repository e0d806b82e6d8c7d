"""What the server and the client both know of access: the token, and which hosts are this machine.

>>> [is_loopback(host) for host in ("localhost", "127.0.0.1", "::1", "0.0.0.0", "localhost.example")]
[True, True, True, False, False]
"""

from __future__ import annotations

import os
import re
from ipaddress import ip_address

from delpasp.errors import DelpError

TOKEN = "DELPASP_TOKEN"


def read_token() -> str | None:
    token = os.environ.get(TOKEN, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise DelpError(f"{TOKEN} may hold only ASCII letters, digits and punctuation")
    return token or None


def is_loopback(host: str) -> bool:
    """No name is looked up, since whoever owns a name decides where it leads."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
