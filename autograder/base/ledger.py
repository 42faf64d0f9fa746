"""Checksums. A ledger lists those of the files that we wrote, so edited files can be spared."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_facts(facts: object) -> str:
    """For plain values and records, which their `repr` describes completely."""
    return digest(ascii(facts).encode())


def digest_of(path: Path) -> str | None:
    """None for anything but an ordinary file."""
    return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def parse_ledger(content: bytes | None) -> dict[str, str]:
    """Digests by file name. A missing or damaged ledger counts as empty."""
    try:
        return dict(json.loads(content or b"").items())
    except (ValueError, AttributeError):
        return {}


def ledger_bytes(digests: Mapping[str, str]) -> bytes:
    return json.dumps(digests, indent=1, sort_keys=True).encode()
