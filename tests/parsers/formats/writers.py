"""Small writers of the trackers' binary files, which share no code with the readers."""

import json
import struct
import zlib

import google_crc32c

START = 1_800_000_000.0


def varint(number):
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    if parts and isinstance(parts[0], float):
        return varint(number << 3 | 1) + struct.pack("<d", parts[0])
    if parts and isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0]) if parts[0] else b""
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def framed(data):
    def checksum(content):
        crc = google_crc32c.value(content)
        return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    length = struct.pack("<Q", len(data))
    return length + checksum(length) + data + checksum(data)


def event(step, *values):
    return framed(field(1, START + step) + field(2, step) + field(5, *(field(1, value) for value in values)))


def simple(tag, value):
    return field(1, tag) + b"\x15" + struct.pack("<f", value)


def plugin(name, content=b""):
    return field(9, field(1, field(1, name), field(2, content)))


def tensor(tag, value, *, double=False, as_content=False):
    packed = struct.pack("<d" if double else "<f", value)
    values = field(4 if as_content else 6 if double else 5, packed)
    return field(1, tag) + field(8, field(1, 2 if double else 1), values) + plugin("scalars")


def image(tag, pixels):
    return field(1, tag) + field(4, field(4, pixels))


def purge(step):
    return framed(field(1, START) + field(2, step) + field(7, field(1, 1)))


EVENTS_HEADER = framed(field(1, START) + field(3, "brain.Event:2"))


def item(name, value):
    return field(1, *(field(2, key) for key in name.split(".")), field(16, json.dumps(value)))


def history(step, **values):
    values |= {"_step": step, "_timestamp": START + step, "_runtime": step / 2}
    return field(2, *(item(name, value) for name, value in values.items()), field(2, field(1, step)))


def console(text):
    return field(13, field(1, 1), field(3, text))


def wandb_file(records):
    data = bytearray(b":W&B\xe1\xbe\0")
    for number, record in enumerate(records, 1):
        rest, first = field(1, number) + record, True
        while rest:
            room = -len(data) % 32768 or 32768
            if room < 7:
                data += bytes(room)
                continue
            chunk, rest = rest[: room - 7], rest[room - 7 :]
            kind = bytes([(2 if rest else 1) if first else (3 if rest else 4)])
            data += struct.pack("<IH", zlib.crc32(kind + chunk), len(chunk)) + kind + chunk
            first = False
    return bytes(data)


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0x10]) + data[offset + 1 :]
