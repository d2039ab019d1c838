"""The differential check finds a rule that was lost, and nothing where no rule changed."""

import shutil
from pathlib import Path

from tests.harness import ROOT
from tests.tools import differential


def test_it_names_the_mutant_whose_verdict_a_lost_rule_changes(tmp_path):
    shutil.copytree(ROOT / "auditctl", "earlier/auditctl")
    signature = Path("earlier/auditctl/kinds/shared/engine/signature.py")
    signature.write_text(
        signature.read_text().replace("key_id=NOT_BLANK", "key_id=Scalar('x', 'type(x) is str and x')")
    )
    signature.write_text(signature.read_text().replace("shapes import ", "shapes import Scalar, "))
    cases = list(differential.mutant_cases(tmp_path, documents=["capsule.json"]))
    (change,) = differential.changes(tmp_path / "earlier", [case for case in cases if "/signature" in case["name"]])
    assert change.startswith("capsule.json: /signature/key_id is blank: exit 2")


def test_an_added_member_is_no_loss_but_a_changed_one_is():
    assert differential.first_loss({"a": [1]}, {"a": [1], "b": 2}) is None
    assert differential.first_loss({"a": [1]}, {"a": [2]}) == "/a/0 was 1, and is 2"
