"""Terminate any Python process that has this directory on its path when it accesses the network.

The guard triggers when an internet socket is created or a name is resolved, before anything is
sent. On Linux a seccomp filter applies the same rule to native code.
"""

import ctypes
import os
import platform
import socket
import struct
import sys

INTERNET_FAMILIES = (socket.AF_INET, socket.AF_INET6)
LOOKUP_EVENTS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
SOCKET_SYSCALL_NUMBERS = {"x86_64": 41, "aarch64": 198}


def audit_network_event(event, arguments):
    if event in LOOKUP_EVENTS or (
        event == "socket.__new__" and arguments[1] in (-1, *INTERNET_FAMILIES)
    ):
        os.write(2, f"network guard: {event}\n".encode())
        os._exit(97)


def install_seccomp_filter(socket_syscall):
    """A seccomp filter, which threads and child processes inherit."""
    load, jump_if_equal, return_action = 0x20, 0x15, 0x06
    syscall_offset, first_argument_offset = 0, 16
    allow, kill = 0x7FFF0000, 0x80000000
    rules = [
        (load, 0, 0, syscall_offset),
        (jump_if_equal, 0, 3, socket_syscall),
        (load, 0, 0, first_argument_offset),
        (jump_if_equal, 2, 0, socket.AF_INET),
        (jump_if_equal, 1, 0, socket.AF_INET6),
        (return_action, 0, 0, allow),
        (return_action, 0, 0, kill),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    assert prctl(no_new_privileges, word(1), word(0), word(0), word(0)) == 0
    assert prctl(set_seccomp, word(filter_mode), program) == 0


sys.addaudithook(audit_network_event)
if sys.platform == "linux":
    install_seccomp_filter(SOCKET_SYSCALL_NUMBERS[platform.machine()])
