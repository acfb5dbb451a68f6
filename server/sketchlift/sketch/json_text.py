"""Parsing JSON quickly."""

import json

import msgspec


def parsed(content: bytes) -> object:
    """msgspec is three times as fast on numbers, but takes only strict UTF-8 JSON. Files also have UTF-16 and NaN."""
    try:
        return msgspec.json.decode(content)
    except ValueError:
        return json.loads(content)
