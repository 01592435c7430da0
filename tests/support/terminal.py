"""Runs a program with a terminal as its output."""
import fcntl
import os
import pty
import struct
import subprocess
import termios

from support.cli import environment
from support.paths import BUILD


def on_terminal(*args, columns=100, program="assay", **env):
    """What the terminal receives, as text with plain line ends."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    received = b""
    with subprocess.Popen([BUILD / program, *args], env=environment(**env), stdout=theirs,
                          stderr=theirs, stdin=subprocess.DEVNULL):
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                received += chunk
        except OSError:  # how Linux reports that the other side has closed
            pass
    os.close(ours)
    return received.decode().replace("\r\n", "\n")
