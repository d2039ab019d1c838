import pytest

from auditctl.text.masking import mask, mask_json, mask_pointer, mask_url, withhold_json
from auditctl.text.quoting import named, quote, token
from auditctl.text.secrets import find_secret
from auditctl.validators.pointers import pointer, secrets_in

# Made up, and put together here so that no scanner takes this file for a leak.
SECRETS = [
    "-----BEGIN RSA " + "PRIVATE KEY-----",
    "AKIA" + "A1" * 8,
    *(f"gh{letter}_" + "a" * 30 for letter in "pousr"),
    "github_pat_" + "a" * 30,
    "xoxb-" + "1" * 10,
    "sk-" + "a" * 20,
    "Bearer " + "a" * 20,
    "eyJ" + ".".join(["a" * 10] * 3),
    *(
        f"{name}=12345678"
        for name in ("secret", "PASSWORD", "passwd", "apikey", "api_key", "access-token", "auth_token")
    ),
    "password\" : '12345678",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_each_shape_is_found_and_hidden(secret):
    text = f"said\n{secret}"
    assert find_secret(secret)
    assert (mask(text), quote(text, 10), withhold_json([text])) == ("said\n[masked]", "'[withheld]'", ["[withheld]"])
    assert mask_json({"a": [text], secret: 1}) == {"a": ["said\n[masked]"], "[masked]": 1}
    assert [path for path, _ in secrets_in({"a": [1, text, "plain"], secret: None})] == [(secret,), ("a", 1)]
    assert [path for path, _ in secrets_in(["\ud800", text])] == [(1,)]
    assert (mask_pointer(pointer(("a/~", 0, secret, "b"))), [path for path, _ in secrets_in(text)]) == (
        "/a~1~0/0",
        [()],
    )


@pytest.mark.parametrize(
    "text", [*(secret[:-1] for secret in SECRETS), "task-" + "a" * 30, "secret=[redacted]", "secret=[REDACTED-SECRET]"]
)
def test_near_misses_are_left(text):
    assert (find_secret(text), list(secrets_in([text]))) == (None, [])
    # A value in quotes, or that of a variable in capitals, is masked however short it is.
    assert mask(text) == text or "'" in text or text.startswith("PASSWORD=")


def test_a_redacted_match_hides_no_later_one():
    assert find_secret("secret=[redacted] secret=12345678")


def test_a_member_can_assign_a_secret():
    value = {"db password": "12345678", "password": "1234567", "passwords": "12345678", "secret": "[redacted]"}
    assert [path for path, _ in secrets_in(value)] == [("db password",)]
    assert mask_json(value) == {**dict.fromkeys(value, "[masked]"), "secret": "[redacted]"}


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("see https://ann:pw@a.example/x?q=1#top.", "see https://[masked]@a.example/x?[masked]."),
        ("https://ann:p/w@a.example:80/@me", "https://[masked]@a.example:80/@me"),
        ("https://a.example/#top", "https://a.example/#[masked]"),
        (f"a {SECRETS[0]}\nbody\n-----END RSA PRIVATE KEY----- b", "a [masked] b"),
    ],
)
def test_masking(text, masked):
    assert (mask(text), mask_json([text])) == (masked, [masked])


def test_a_cut_leaves_no_part_of_a_secret():
    assert mask(f"aa {SECRETS[1]}", most=12) == "aa [masked]"
    assert mask("a note, a note", also=["note"], most=12) == "a [masked], "
    assert mask_url("ann@a.example/x?a b") == "[masked]@a.example/x?[masked]"


@pytest.mark.parametrize("run", ["eyJ", "sk-", "secret ", "://", "://a:", "-----BEGIN ", "Bearer ", "ghp_"])
def test_no_text_stalls_the_search(run):
    """At quadratic cost this would not end."""
    assert mask(run * 100_000 + "@?")


def test_only_plain_names_are_tokens():
    assert [token(value) for value in (" a.b:c/d-e ", "a" * 80, "a" * 81, "a b", "é", "", 1)] == [
        "a.b:c/d-e",
        "a" * 80,
        *[None] * 5,
    ]
    assert [named(value) for value in ("a", None, "a b")] == ["a", "none", "(not a plain name)"]


def test_quoting():
    values = [None, True, False, 7, 1e40, 10**40, {"a": 1}, ["a"], "a" * 81]
    quoted = ["null", "true", "false", "7", "1e+40", "a huge number", "an object", "an array", f"'{'a' * 80}...'"]
    assert list(map(quote, values)) == quoted


def test_every_occurrence_of_a_private_string_is_masked():
    assert mask("note, note and a note", also=["note"], most=21) == "[masked], [masked] an"
    assert mask("note note", also=["note"], most=9) == "[masked] "
    assert mask("long-note long-note", also=["long-note"], most=12) == "[masked] [ma"
    assert mask("a note", also=["note"], most=3) == "a ["
    assert mask("https://a.example/?q") == "https://a.example/?[masked]"
