"""Keeps one request of each kind. Pure: no files, no network, no browser, no proxy."""

from dedup.bodies import Parameter, parameters
from dedup.covering import cover
from dedup.explain import explain
from dedup.formats import CapturedResponse, CaptureEntry, CaptureFile, FormatError, read_capture
from dedup.grouping import Group, Observation, dedup_urls, group
from dedup.identity import exact_key
from dedup.live import LiveDedup
from dedup.operations import Operation, operations
from dedup.origins import Origins
from dedup.request import WEBSOCKET, Request
from dedup.rules import Rules
from dedup.sampler import Admission, Sampler, Trap
from dedup.spelling import function_shape, url_shape
from dedup.structure import alike, page_structure
from dedup.urls import canonical_url

__all__ = [
    "WEBSOCKET",
    "Admission",
    "CaptureEntry",
    "CaptureFile",
    "CapturedResponse",
    "FormatError",
    "Group",
    "LiveDedup",
    "Observation",
    "Operation",
    "Origins",
    "Parameter",
    "Request",
    "Rules",
    "Sampler",
    "Trap",
    "alike",
    "canonical_url",
    "cover",
    "dedup_urls",
    "exact_key",
    "explain",
    "function_shape",
    "group",
    "operations",
    "page_structure",
    "parameters",
    "read_capture",
    "url_shape",
]
