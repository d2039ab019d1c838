import os
import shlex
import sys

import pytest
from hypothesis import HealthCheck, settings

from auditctl.kinds.registry import KINDS
from auditctl.parallel import processes, workers
from tests.harness import PROGRAM, Command

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def alone(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has an empty working directory, and none of the user's keys or terminal settings."""
    home = tmp_path_factory.mktemp("home")
    for name in ("AUDITCTL_TRUST", "AUDITCTL_POLICY", "AUDITCTL_PATH", "COLUMNS", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for folder in KINDS["transcript"].files.local_folders():
        monkeypatch.delenv(folder.variable, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in ("XDG_CONFIG_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home / ".config"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def auditctl(capsysbinary):
    return Command(capsysbinary)


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    """Each way of starting workers that this system has, and for equally small jobs."""
    if request.param == "fork" and not processes.CAN_FORK:
        pytest.skip("workers are forked only on Linux")
    monkeypatch.setattr(processes, "CAN_FORK", request.param == "fork")
    monkeypatch.setattr(workers, "_WORTH_SPAWNING", workers._WORTH_FORKING)
    return request.param


@pytest.fixture
def on_path(tmp_path_factory, monkeypatch):
    """For shell scripts: `auditctl` and `python` are this interpreter's."""
    if sys.platform == "win32":
        pytest.skip("it needs a POSIX shell")
    folder = tmp_path_factory.mktemp("bin")
    for name, command in (("auditctl", PROGRAM), ("python", PROGRAM[:1])):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
