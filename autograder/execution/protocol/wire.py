"""Messages between the two processes.

Requests are marshalled, since they carry compiled code and come from the trusted side.
Replies come from student code, so they are JSON of a capped size, and never pickle.
"""

import json
import marshal
import struct
from _json import encode_basestring_ascii, make_encoder
from typing import IO, Any

Message = dict[str, Any]
MAX_REPLY_BYTES = 64_000_000
NUMBER = struct.Struct("!i")  # On the socket to a fork server: a process id or a status.
# A process that can no longer send a message exits with this status plus the `errno`.
ERROR_STATUS = 100
_LENGTH = struct.Struct("!I")


def write_frame(stream: IO[bytes], payload: bytes) -> None:
    stream.write(_LENGTH.pack(len(payload)) + payload)
    stream.flush()


def read_frame(stream: IO[bytes], limit: int | None = None) -> bytes:
    if len(head := stream.read(_LENGTH.size)) < _LENGTH.size:
        raise EOFError
    (length,) = _LENGTH.unpack(head)
    if limit and length > limit:
        raise ValueError("the message is too long")
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data


def write_request(stream: IO[bytes], request: Message) -> None:
    write_frame(stream, marshal.dumps(request))


def read_request(stream: IO[bytes]) -> Message:
    request: Message = marshal.loads(read_frame(stream))
    return request


# Bound at import, so that a student who patches `json` cannot spoil a reply.
# `JSONEncoder.encode` would also build this encoder again for each message, which is slow.
_to_json = make_encoder(
    None, json.JSONEncoder().default, encode_basestring_ascii, None, ":", ",", False, False, True
)
_from_json = json.JSONDecoder().raw_decode


def write_reply(stream: IO[bytes], reply: Message) -> None:
    payload = "".join(_to_json(reply, 0)).encode()
    if len(payload) > MAX_REPLY_BYTES:
        payload = b'{"stopped":"size"}'
    write_frame(stream, payload)


def read_reply(stream: IO[bytes]) -> Message:
    reply, _ = _from_json(read_frame(stream, MAX_REPLY_BYTES).decode())
    if not isinstance(reply, dict):
        raise ValueError("the message is not a table")
    return reply
