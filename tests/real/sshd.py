"""An sshd on loopback with throw-away keys, known to its own ssh configuration as node1 and node2."""

import contextlib
import os
import shutil
import socket
import subprocess

import psutil

from tests.real.watching import free_port
from tests.support import eventually, missing

_SERVER = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
"""
_CLIENT = """\
Host stranger
  UserKnownHostsFile /dev/null
Host keyless
  PubkeyAuthentication no
Host behind
  ProxyJump node1
Host *
  HostName 127.0.0.1
  Port {port}
  HostKeyAlias test
  IdentityFile {folder}/user
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile {folder}/known_hosts
"""
_PRIVILEGE_SEPARATION = "/run/sshd"  # root's sshd needs it, and only the system's service makes it


class Sshd:
    def __init__(self, folder):
        self._program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        if self._program is None or shutil.which("ssh") is None:
            missing("sshd or ssh is not installed")
        self._folder, self._port = folder, free_port()
        self._process = None
        self.ssh = f"ssh -F {folder}/ssh_config"
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"test {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(_SERVER.format(folder=folder, port=self._port))
        (folder / "ssh_config").write_text(_CLIENT.format(folder=folder, port=self._port))
        if os.getuid() == 0:
            os.makedirs(_PRIVILEGE_SEPARATION, 0o755, exist_ok=True)

    def start(self):
        config, log = self._folder / "sshd_config", self._folder / "sshd.log"
        self._process = subprocess.Popen([self._program, "-D", "-f", config, "-E", log])
        eventually(self._listens)

    def descendants(self):
        return psutil.Process(self._process.pid).children(recursive=True)

    def stop(self):
        """Drop every connection, as a failing network would. What they started is left to notice."""
        if self._process.poll() is None:
            descendants = self.descendants()
            self._process.terminate()
            self._process.wait()
            for process in descendants:
                with contextlib.suppress(psutil.NoSuchProcess):
                    if process.name().startswith("sshd"):
                        process.kill()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
