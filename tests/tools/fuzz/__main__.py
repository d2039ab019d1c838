import importlib
import pkgutil
import sys

import atheris

with atheris.instrument_imports(include=["auditctl"]):
    import auditctl

    for module in pkgutil.walk_packages(auditctl.__path__, "auditctl."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)

from tests.tools.fuzz.targets import TARGETS, fuzz

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"give one of these targets, and then libFuzzer's flags: {' '.join(TARGETS)}")
atheris.Setup(
    [sys.argv[0], "-max_len=256", "-len_control=0", "-timeout=10", *sys.argv[2:]], lambda data: fuzz(sys.argv[1], data)
)
atheris.Fuzz()
