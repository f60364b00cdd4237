"""Runs a command that can reach some ports on loopback, and nothing else.

    loopback_only.py PORT,PORT COMMAND [ARGUMENT...]

The command gets a network namespace of its own. A process that stays outside carries each of those ports
across, and ends with the command. Where no namespace can be made, this says so and runs the command as it is.
"""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import sys
import threading
from pathlib import Path

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def enter_namespace() -> bool:
    user, group = os.getuid(), os.getgid()
    if sys.platform != "linux" or ctypes.CDLL(None).unshare(CLONE_NEWUSER) != 0:
        return False
    try:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    except PermissionError:
        return False
    if ctypes.CDLL(None).unshare(CLONE_NEWNET) != 0:
        return False
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    return True


def copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def carry(listener: socket.socket) -> None:
    while True:
        inner, _ = listener.accept()
        with contextlib.suppress(OSError):
            outer = socket.create_connection(listener.getsockname())
            for ends in ((inner, outer), (outer, inner)):
                threading.Thread(target=copy, args=ends, daemon=True).start()


def main() -> None:
    ports = [int(port) for port in sys.argv[1].split(",")]
    inside, outside = socket.socketpair()
    if os.fork() == 0:
        inside.close()
        _, descriptors, _, _ = socket.recv_fds(outside, 1, len(ports))
        for descriptor in descriptors:
            listener = socket.socket(fileno=descriptor)
            threading.Thread(target=carry, args=(listener,), daemon=True).start()
        # This returns when the command has ended.
        outside.recv(1)
        return

    if enter_namespace():
        listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
        socket.send_fds(inside, [b"."], [listener.fileno() for listener in listeners])
    else:
        print("No network namespace can be made here.", file=sys.stderr, flush=True)
    inside.set_inheritable(True)
    os.execv(sys.argv[2], sys.argv[2:])


if __name__ == "__main__":
    main()
