"""A secret in any string, member name or file name of any kind is printed in no format."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditctl.text.masking import mask
from tests.harness import A_SECRET, SIGNED, pointers, save
from tests.producers import capsule, fixtures, journal, package, projection
from tests.producers.common import edited
from tests.producers.documents import again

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
RUN = journal.completed()


def as_journal(entries):
    return b"".join(journal.chained({"entry": entry, "run_id": RUN.run_id, "version": 2} for entry in entries))


# For each kind, a document and how it becomes a file whose digests hold as far as they can.
DOCUMENTS = {
    "journal": (RUN.entries, as_journal),
    "package": (
        {name: value for name, value in package.session().items() if not isinstance(value, bytes)},
        lambda members: package.zipped(package.sealed({**package.session(), **members})),
    ),
    "capsule": (capsule.content(), lambda document: again(document, capsule.digested, capsule.with_hmac)),
    "projection": (projection.repaired().raw(), lambda document: again(document, projection.resealed)),
    **{
        name: (json.loads(data), lambda document: document)
        for name, data in fixtures.files().items()
        if name.endswith(".json") and "/" not in name
    },
}


def planted(document, pointer, secret, as_name):
    holder, _, last = pointer.rpartition("/")

    def rename(members):
        if not isinstance(members, dict):
            return members
        return {secret if name == last else name: value for name, value in members.items()}

    if as_name:
        return edited({"root": document}, {f"/root{holder}": rename})["root"]
    return edited(document, {pointer: lambda old: secret if isinstance(old, str) else old})


@pytest.mark.parametrize("kind", DOCUMENTS)
@settings(max_examples=40)
@given(data=st.data())
def test_no_format_prints_a_planted_secret(auditctl, kind, data):
    document, as_file = DOCUMENTS[kind]
    secret = data.draw(st.sampled_from(PLANTS))
    pointer = data.draw(st.sampled_from(list(pointers(document))))
    name = "evidence.json" if "/" in secret else data.draw(st.sampled_from(["evidence.json", f"{secret} copy.json"]))
    path = save(name, as_file(planted(document, pointer, secret, data.draw(st.booleans()))))
    for form in ("json", data.draw(st.sampled_from(FORMATS))):
        ran = auditctl("inspect", path, *SIGNED, "--show-text", "--details", "--format", form)
        printed = re.sub(r"[\s\\]", "", ran.out + ran.err)
        assert (ran.code <= 4, VALUE[4:] in printed, A_SECRET[4:] in printed) == (True, False, False)


@pytest.mark.parametrize(
    "text",
    [
        "https://shop.example.com/orders/550e8400-e29b-41d4-a716-446655440000/items/1234567890123456789",
        "https://example.com/repos/a/b/commits/5ea9c58673a69c87d0e5540a6f9978aad8f8e0a0",
        "https://example.com/customers/cus_NffrFeUfNV2Hib/Annual-Report-2026-Final.pdf",
        "https://example.com/webhooks/order-created-notification",
        "max_total_tokens: 200000000",
    ],
)
def test_ids_and_words_are_not_masked(text):
    assert mask(text) == text
