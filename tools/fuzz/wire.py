"""Protobuf's binary format, as far as the seeds need it."""

from collections.abc import Iterator


def payloads(message: bytes) -> Iterator[tuple[int, bytes]]:
    """The numbers and contents of a binary message's fields, up to the first that has no length."""
    at = 0
    while at < len(message) and message[at] & 7 == 2:
        number, size, shift = message[at] >> 3, 0, 0
        while True:
            at += 1
            size |= (message[at] & 0x7F) << shift
            shift += 7
            if message[at] < 0x80:
                break
        yield number, message[at + 1 : at + 1 + size]
        at += 1 + size


def varint(value: int) -> bytes:
    value %= 1 << 64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number: int, *values: int | str | bytes) -> bytes:
    """The field once for each value."""
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            payload = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(payload)) + payload
    return encoded
