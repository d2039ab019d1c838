import pytest
from hypothesis import HealthCheck, settings

from tests.harness import Command

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def alone(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has an empty working directory, and none of the user's keys or terminal settings."""
    home = tmp_path_factory.mktemp("home")
    for name in ("AUDITCTL_TRUST", "COLUMNS", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def auditctl(capsysbinary):
    return Command(capsysbinary)
