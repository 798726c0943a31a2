"""A shell in a real tmux pane, on a server of its own."""

import os
import shlex
import subprocess
from contextlib import suppress

import psutil

from tests.support import RUNTOP, eventually

PROMPT = "ready>"


class Pane:
    def __init__(self, folder, width, height):
        self._socket = folder / "tmux"
        self._recording = folder / "output"
        self._seen = []
        shell = f"env PS1='{PROMPT} ' HOME={folder} LC_ALL=C.UTF-8 bash --norc --noprofile"
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", folder, shell)
        self.tmux("pipe-pane", f"cat > {self._recording}")
        self.shows(PROMPT)

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self._socket, *words]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=30).stdout

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.press("Enter")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def runtop(self, arguments, before=""):
        self.type(f"{before} {shlex.join(RUNTOP)} {arguments}")

    def variable(self, name):
        return self.tmux("display", "-p", f"#{{{name}}}").strip()

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p")

    @property
    def output(self):
        """Every byte written to the terminal."""
        return self._recording.read_bytes()

    def shows(self, *texts, timeout=30):
        try:
            eventually(lambda: all(text in self.screen for text in texts), timeout)
        except AssertionError:
            raise AssertionError(f"no {texts} in\n{self.screen}") from None

    def processes(self):
        """The screen's process, then its monitor's."""
        found = psutil.Process(int(self.variable("pane_pid"))).children(recursive=True)
        self._seen += found
        return found

    def assert_restored(self):
        """As the shell had it: main screen, cursor, no mouse reports, and lines that echo."""
        eventually(lambda: self.variable("alternate_on") == "0")
        eventually(lambda: self.screen.rstrip().endswith(PROMPT))
        assert (self.variable("cursor_flag"), self.variable("mouse_any_flag")) == ("1", "0")
        assert self.variable("wrap_flag") == "1"
        self.type("clear; echo modes: $(stty -a | grep -woE -- '-?(isig|icanon|echo)')")
        self.shows("modes: isig icanon echo")

    def close(self):
        self.tmux("kill-server")
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
