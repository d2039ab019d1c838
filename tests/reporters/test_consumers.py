"""A report stays true in a narrow terminal, and does nothing when it is pasted into GitHub."""

import html
import re

import pytest

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import journal


@pytest.mark.parametrize("command", ["runs", "runs --by agent", "journal list", "inspect"])
@pytest.mark.parametrize("width", [40, 47, 55, 64, 80])
def test_a_number_is_never_cut_or_folded(auditctl, monkeypatch, command, width):
    save(
        "in/run.jsonl",
        journal.Journal("a-rather-long-name", limit=4 * 10**9).think(987_654_321, 0, "exceeded").end().data(),
    )
    monkeypatch.setenv("COLUMNS", str(width))
    out = auditctl(*command.split(), "in", *SIGNED).out
    assert set(re.findall(r"\b987[0-9,]*[0-9]", out)) == {"987,654,321"}
    assert max(map(len, out.splitlines())) <= width


@pytest.mark.parametrize("word", ["@octocat", "#1234", "ceo@mail.example", "GH-12", "shop#7"])
def test_markdown_has_no_mention_or_reference(auditctl, word):
    out = auditctl(
        "inspect", save(f"{word} x.json", (FIXTURES / "routing.json").read_bytes()), "--format", "markdown"
    ).out
    seen = html.unescape(re.sub(r"\\(.)", r"\1", out))
    assert (word in seen, word in seen.replace("\u2060", "")) == (False, True)
