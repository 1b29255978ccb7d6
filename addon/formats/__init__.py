"""Writes one request as bytes in a given format. Nothing here reads the store."""

from addon.formats.decoding import decompress
from addon.formats.files import replace_file, replace_files
from addon.formats.jsonl import jsonl_line
from addon.formats.paths import marked_url
from addon.formats.raw import raw_request
from addon.formats.shell import curl_command, word
from addon.formats.sqlmap import harmless

__all__ = [
    "curl_command",
    "decompress",
    "harmless",
    "jsonl_line",
    "marked_url",
    "raw_request",
    "replace_file",
    "replace_files",
    "word",
]
