"""Tells which process is at the other end of a loopback connection.

The kernel is asked, so there is no secret that could leak. A proxy password would also make Playwright
intercept every request, which is slow and turns the browser's cache off.
"""

import os
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import psutil

Address = tuple[Any, ...]  # host and port come first

# From linux/netlink.h, linux/sock_diag.h and linux/inet_diag.h.
_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_HEADER = struct.Struct("=IHH8x")  # length, type, flags
_ANSWER = struct.Struct("=4xH16x2s56xII")  # type, remote port, user, inode


def _inode(local: Address, remote: Address) -> int:
    return _user_and_inode(local, remote)[1]


def _user_and_inode(local: Address, remote: Address) -> tuple[int, int]:
    """Of the TCP socket with these two ends; inode 0 if no process has it open. Raises OSError off Linux."""
    if sys.platform != "linux":
        raise OSError("only Linux has sock_diag")
    family = socket.AF_INET6 if ":" in local[0] else socket.AF_INET
    hosts = (socket.inet_pton(family, end[0]) for end in (local, remote))
    request = (
        struct.pack("=BBxxi", family, socket.IPPROTO_TCP, -1)  # in any state
        + struct.pack("!HH16s16s", local[1], remote[1], *hosts)
        + struct.pack("=Iq", 0, -1)  # on any interface, with any cookie
    )
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST) + request)
        kind, port, user, inode = _ANSWER.unpack_from(kernel.recv(4096).ljust(_ANSWER.size))
    # Where no connection matches, the answer is an error or a listening socket.
    return user, inode if kind == _SOCK_DIAG_BY_FAMILY and int.from_bytes(port) == remote[1] else 0


@cache
def _has_sock_diag() -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", 0)) as server:
        return _inode(server.getsockname(), ("0.0.0.0", 0)) != 0
    return False


def _has_inode(inode: int, process: psutil.Process) -> bool:
    folder, wanted = f"/proc/{process.pid}/fd/", f"socket:[{inode}]"
    for name in reversed(os.listdir(folder)):
        with suppress(FileNotFoundError):
            if os.readlink(folder + name) == wanted:
                return True
    return False


def _has_connection(local: Address, remote: Address, process: psutil.Process) -> bool:
    return any((each.laddr, each.raddr) == (local[:2], remote[:2]) for each in process.net_connections("tcp"))


def _holder_test(peer: Address, own: Address) -> Callable[[psutil.Process], bool]:
    # On Linux psutil reads the machine's whole table of connections, which takes a hundred times as long.
    if _has_sock_diag():
        holds = partial(_has_inode, _inode(peer, own))
    else:
        holds = partial(_has_connection, peer, own)

    def test(process: psutil.Process) -> bool:
        with suppress(OSError, psutil.Error):
            return holds(process) and process.is_running()  # the latter notices a reused process id
        return False

    return test


def is_own_users(pid: int, peer: Address, own: Address) -> bool:
    """Whether this process belongs to our user, and is the peer of the connection with these two ends."""
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        return set(process.uids()) == {os.geteuid()} and _holder_test(peer, own)(process)
    return False


def is_from_own_user(peer: Address, own: Address) -> bool:
    """Whether any process of our user is the peer of the connection with these two ends."""
    if not _has_sock_diag():
        return any(is_own_users(pid, peer, own) for pid in reversed(psutil.pids()))
    user, inode = _user_and_inode(peer, own)
    return bool(inode) and user == os.geteuid()


class ProcessTree:
    """An explorer, and the browsers and other processes that descend from it."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._callers = [self._root]  # those that have connected before, the latest first

    def is_peer(self, peer: Address, own: Address) -> bool:
        """Whether one of them is the peer of the connection with these two ends."""
        holds = _holder_test(peer, own)
        caller = next(filter(holds, self._callers), None) or next(filter(holds, self._descendants()), None)
        if caller:
            self._callers = [caller, *(each for each in self._callers if each is not caller)]
        return caller is not None

    def _descendants(self) -> list[psutil.Process]:
        self._callers = [each for each in self._callers if each.is_running()]
        with suppress(psutil.Error):
            # Without the proxy itself, which connects wherever a page asks.
            return [each for each in self._root.children(recursive=True) if each.pid != os.getpid()]
        return []
