"""No command prints a secret in any format, wherever it stands, and masking never changes an answer."""

import pickle
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import auditctl as api
from auditctl.text.masking import mask
from tests.harness import A_SECRET, NOW, SIGNED, pointers, save
from tests.producers import claude_code, journal
from tests.producers.common import edited
from tests.producers.documents import DOCUMENTS
from tests.tools import reference

VALUE = "q7MadeUpValue41k9x2mZZ0011"
PLANTS = [
    A_SECRET,
    f"backup_{A_SECRET}",
    f"SHOP_API_KEY={VALUE}",
    f"client_secret: {VALUE}",
    f"DB_PASSWORD_OLD='{VALUE}'",
    f"CI_JOB_TOKEN={VALUE}",
    f"https://user:{VALUE}@example.com/",
    f"https://example.com/a?key={VALUE}",
    f"https://hooks.example.com/services/T01/B02/{VALUE}",
    f"https://api.example.org/bot123456:{VALUE}/send",
]
FORMATS = ["table", "json", "jsonl", "sarif", "junit", "github", "markdown", "html"]


def planted(document, pointer, secret, as_name):
    holder, _, last = pointer.rpartition("/")

    def rename(members):
        if not isinstance(members, dict):
            return members
        return {secret if name == last else name: value for name, value in members.items()}

    if as_name:
        return edited({"root": document}, {f"/root{holder}": rename})["root"]
    return edited(document, {pointer: lambda old: secret if isinstance(old, str) else old})


# What each command is given, where {} is the file. It follows `inspect`, for the kinds whose name starts as listed.
COMMANDS = {
    "": ["seal {} --statement --output statement", "policy init {}", "diff {} {}", "merge report.json"],
    ("journal", "transcript"): [
        "runs {} --details --by agent",
        "status {} --since 2020-01-01 --policy narrow.toml",
        "waive {} --reason seen --policy narrow.toml --allow trust/unsigned",
        "policy update {} --write --policy narrow.toml --allow trust/unsigned",
        "runs {} --format csv",
        "calls {} --show-arguments --by tool",
        "calls {} --show-arguments --format csv",
        "risks {} --show-arguments --max-risk none",
        "show {}",
        "diff {} sound",
    ],
    "journal": [
        "journal calls {} --show-arguments",
        "journal timeline {}",
        "journal tree {}",
        "journal review {} --outcome failed --rationale seen --evidence {} --effects-stopped",
        "journal list {} --by model",
        "journal checkpoint {}",
    ],
    "package": ["projection timeline {}", "diff {} sound"],
    "projection": ["projection timeline {}"],
    "capsule": ["capsule challenge {} --against sound"],
    "catalog": [
        "catalog list {}",
        "catalog permits {} POST /api/notes/c1",
        "catalog diff sound {}",
        "catalog coverage {} --openapi sound",
    ],
}


def shows_a_secret(text):
    plain = re.sub(r"[\s\\]", "", text)
    return VALUE[4:] in plain or A_SECRET[4:] in plain


def test_every_command_that_reads_evidence_is_tried():
    lines = ["inspect", *(line for lines in COMMANDS.values() for line in lines)]
    untried = [
        words for words in reference.all_commands() if not any(line.startswith(" ".join(words)) for line in lines)
    ]
    # `projection reduce` prints the producer's own bytes, which must not be changed.
    assert {words[0] for words in untried} == {"explain", "schema", "trust", "projection"}


@pytest.mark.parametrize("kind", DOCUMENTS)
@settings(max_examples=30)
@given(data=st.data())
def test_no_command_prints_a_planted_secret(auditctl, kind, data):
    document, as_file = DOCUMENTS[kind]
    secret = data.draw(st.sampled_from(PLANTS))
    pointer = data.draw(st.sampled_from(list(pointers(document))))
    name = "evidence.json" if "/" in secret else data.draw(st.sampled_from(["evidence.json", f"{secret} copy.json"]))
    path = save(name, as_file(planted(document, pointer, secret, data.draw(st.booleans()))))
    save("sound", as_file(document))
    form = "--format", data.draw(st.sampled_from(FORMATS))
    ran = auditctl("inspect", path, *SIGNED, "--show-text", "--details", *form, "--report", "json=report.json")
    assert (ran.code <= 4, shows_a_secret(ran.out + ran.err + Path("report.json").read_text("utf-8"))) == (True, False)
    line = data.draw(
        st.sampled_from([line for start, lines in COMMANDS.items() if kind.startswith(start) for line in lines])
    )
    words = [path if word == "{}" else word for word in line.split()]
    Path("statement").unlink(missing_ok=True)
    section = "journal" if kind.startswith("journal") else "transcript"
    policy = save("narrow.toml", f"version = 1\n[{section}]\nallow_tools = []\nallow_hosts = []\nallow_models = []\n")
    has_report = not line.startswith(("waive", "journal review"))
    ran = auditctl(*words, *SIGNED, *(("--show-text", *(() if "csv" in words else form)) if has_report else ()))
    written = policy.read_text("utf-8") + (Path("statement").read_text("utf-8") if Path("statement").exists() else "")
    assert (ran.code != 70, shows_a_secret(ran.out + ran.err + written)) == (True, False)


@pytest.mark.parametrize("command", ["cat '{}'", "rm -rf '{}'", "cd '{}' && touch a", "'{}'", "pip install '{}'"])
@pytest.mark.parametrize("secret", PLANTS[:3] + PLANTS[6:])
def test_a_secret_stays_masked_as_the_target_of_an_effect(auditctl, command, secret):
    path = save("run.jsonl", claude_code.Session().bash(command.format(secret)).data())
    policy = "--policy", save("policy.toml", "version = 1\n[transcript]\nallow_writes = []\nallow_commands = []\n")
    for words in (["calls", *policy], ["risks"], ["show"], ["policy", "init"]):
        for form in ("table", "json"):
            assert not shows_a_secret(auditctl(*words, path, "--format", form).out), words


def run_naming(tool, other_tool, agent, seed=0):
    run = journal.Journal(agent, seed).think(model=tool).call(tool, "GET https://a.example.com/", approver=other_tool)
    return run.call(other_tool).deny(tool).end()


@pytest.mark.parametrize("secret", PLANTS)
def test_the_api_hands_out_no_secret_even_in_what_it_does_not_print(secret):
    run = run_naming(secret, secret + "x", secret)
    run.entries[5]["event"]["PolicyEvaluated"]["approved_calls"][0]["arguments"] = {"note": secret, "password": VALUE}
    path, keywords = save("run.jsonl", run.data()), {"public_keys": journal.KEY, "details": True, "show_text": True}
    reports = [
        api.inspect(path, **keywords),
        api.runs(path, by="agent", **keywords),
        api.calls(path, by="approver", show_arguments=True, **keywords),
        api.risks(path, show_arguments=True, **keywords),
        api.show(path, **keywords),
    ]
    assert reports[2].answers["calls"][0]["arguments"]["password"] == "[masked]"
    assert not shows_a_secret(pickle.dumps(reports).decode("latin-1"))


def shape_of(value):
    """A JSON value without its text, so that only what was counted, matched and decided is left."""
    if isinstance(value, dict):
        return [item if name in ("code", "verdict", "what") else shape_of(item) for name, item in value.items()]
    if isinstance(value, list):
        return sorted(map(shape_of, value), key=repr)
    return "" if isinstance(value, str) else value


QUESTIONS = [
    "runs a b --by agent",
    "runs a b --by tool",
    "runs a b --by model",
    "runs a b --tool {0}",
    "runs a b --agent {3}",
    "runs a b --model {1}",
    "calls a b --by approver",
    "calls a b --tool {1} --by tool",
    "calls a b --approver {0}",
    "journal list a b --by agent --tool {0}",
    "journal calls a",
    "diff a b",
    "inspect a b --policy policy.toml",
    "inspect a b --policy waiving.toml",
]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("secret", [A_SECRET, f"backup_{A_SECRET}", f"SHOP_API_KEY={VALUE}"])
def test_masking_never_changes_an_answer(auditctl, question, secret):
    def answer(stem):
        names = [stem + letter for letter in "ABCD"]
        save("a", run_naming(names[0], names[1], names[2]).data())
        save("b", run_naming(names[1], names[0], names[3], seed=1).data())
        policy = (
            f'version = 1\n[journal]\nallow_tools = []\n[journal.agents."{names[3]}"]\nallow_tools = ["{names[0]}"]\n'
        )
        waiver = f'[[waiver]]\ncode = "policy/tool"\nsubject = "{names[1]}"\nreason = "a"\nexpires = 2999-01-01\n'
        save("policy.toml", policy)
        save("waiving.toml", policy + waiver)
        ran = auditctl.json(*question.format(*names).split(), *SIGNED, *NOW)
        return ran.code, shape_of(ran.report)

    assert answer(secret) == answer("plain")


def test_a_learned_policy_leaves_out_a_name_that_would_be_masked(auditctl):
    save("run.jsonl", journal.Journal().think().call(A_SECRET).call("sk-customer-order-lookup").end().data())
    ran = auditctl("policy", "init", "run.jsonl", *SIGNED)
    assert tomllib.loads(ran.out)["journal"]["agents"]["support-agent"]["allow_tools"] == ["sk-customer-order-lookup"]
    assert ("Left out: 1 name" in ran.out, "leaves out 1 name" in ran.err) == (True, True)


def test_a_baseline_of_0_2_0_still_knows_a_name_that_is_no_longer_masked(auditctl):
    name = "sk-customer-order-lookup"
    save("run.jsonl", journal.Journal().think().call(name).end().data())
    gate = (
        "inspect",
        "run.jsonl",
        *SIGNED,
        "--policy",
        save("policy.toml", "version = 1\n[journal]\nallow_tools = []\n"),
    )
    save("baseline.json", auditctl.json(*gate).out.replace(name, "[masked]"))
    assert (auditctl(*gate).code, auditctl(*gate, "--baseline", "baseline.json").code) == (2, 0)


@pytest.mark.parametrize(
    "text",
    [
        "https://shop.example.com/orders/550e8400-e29b-41d4-a716-446655440000/items/1234567890123456789",
        "https://example.com/repos/a/b/commits/5ea9c58673a69c87d0e5540a6f9978aad8f8e0a0",
        "https://example.com/customers/cus_NffrFeUfNV2Hib/Annual-Report-2026-Final.pdf",
        "https://example.com/webhooks/order-created-notification",
        "max_total_tokens: 200000000",
        "evidence/sk-customer-support-runs/run.jsonl",
    ],
)
def test_ids_and_words_are_not_masked(text):
    assert mask(text) == text
