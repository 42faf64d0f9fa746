"""Digests, and ledgers of them. A file may be overwritten only if it still has its digest."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_facts(facts: object) -> str:
    """For plain values and records, whose `repr` says all about them."""
    return digest(ascii(facts).encode())


def digest_of(path: Path) -> str | None:
    """None for anything but an ordinary file."""
    return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def parse_ledger(content: bytes | None) -> dict[str, str]:
    """Digests by file name. A missing or damaged ledger vouches for nothing."""
    try:
        return dict(json.loads(content or b"").items())
    except (ValueError, AttributeError):
        return {}


def ledger_bytes(digests: Mapping[str, str]) -> bytes:
    return json.dumps(digests, indent=1, sort_keys=True).encode()
