"""Each shape of a secret is masked, and what only looks like one stays."""

import json

import pytest

from auditctl.text.masking import mask, mask_json
from auditctl.text.named import SHAPES
from auditctl.text.vendors import PRIVATE_KEY, VENDORS

SECRETS = {
    "an assignment": [
        "SHOP_TOKEN=HIDDEN99",
        "token: HIDDEN99",
        'passphrase = "HIDDEN and HIDDEN" kept',
        "password='HIDDEN, HIDDEN' kept",
        r'{"client_secret": "HIDDEN \" HIDDEN", "a": "kept"}',
        r"{\"api_key\": \"HIDDEN HIDDEN\", \"a\": \"kept\"}",
        'password: "HIDDEN without an end HIDDEN',
    ],
    "a variable for a key": ["STRIPE_KEY=HIDDEN kept", "export DB_PASS='HIDDEN HIDDEN' kept", "SENTRY_DSN=HIDDEN kept"],
    "a short assignment to a variable": ["PGPASSWORD=HIDDEN psql kept"],
    "a setting": [
        "aws configure set aws_secret_access_key HIDDEN kept",
        "npm config set //registry.example.com/:_authToken HIDDEN kept",
        "git config --global github.token 'HIDDEN HIDDEN' kept",
    ],
    "a header": [
        "Authorization: Basic HIDDEN\nkept",
        'proxy-authorization:Digest username="HIDDEN", response="HIDDEN"',
        "curl -H 'COOKIE: a=HIDDEN; b=\"HIDDEN\"' kept",
        '{"Set-Cookie": "a=HIDDEN; Path=/", "b": "kept"}',
    ],
    "a flag": [
        "run --password HIDDEN kept",
        "run --api-key 'HIDDEN HIDDEN' kept",
        "run --db-pass=HIDDEN kept",
        "run -token \\\n  HIDDEN kept",
        "aws configure --secret-access-key HID'DEN' kept",
        '["run", "--client-secret", "HIDDEN", "kept"]',
    ],
    "a user with a password": [
        "curl -u kept:HIDDEN a",
        "curl -ukept:HIDDEN",
        "curl --user 'kept:HIDDEN HIDDEN'",
        'curl --proxy-user=kept:"HIDDEN HIDDEN"',
    ],
    "the -p of a program that takes a password so": ["sshpass -p HIDDEN ssh kept", "mysql -u kept -pHIDDEN"],
}
LOOK_ALIKES = [
    "docker login --password-stdin registry.example.com",
    "deploy --token-file secrets.txt --no-password --verbose",
    "docker run -u 1000:1000 -p 8080:80 image",
    "git push -u origin main",
    "SSH_KEY=~/.ssh/deploy API_PAT=$PAT make",
    "aws configure set region eu-west-1",
    "pip install -U https://example.com/a.whl",
    "mysql -P3306 -p shop",
    "max_tokens=123456789 tokenizer: wordpiece-large",
    "the authorization was refused, and no cookie was set",
    "task-runner-0123456789abcdefghij",
    "sk-customer-support-runs",
    "npm_config_registry_of_the_whole_company",
    "EURASIAPACIFICREGIONSALES",
]


def test_every_shape_has_examples():
    assert list(SECRETS) == [shape.name for shape in SHAPES]


@pytest.mark.parametrize("text", [text for texts in SECRETS.values() for text in texts])
def test_the_secret_goes_and_the_rest_stays(text):
    masked = mask(text)
    assert ("HID" in masked, "DEN" in masked, masked.count("kept")) == (False, False, text.count("kept")), masked
    assert mask_json({"a": [text]}) == {"a": [masked]}


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_look_alike_stays(text):
    assert mask(text) == text


RESTS = {"a Postman key": "0" * 24 + "-" + "0" * 34, "a SendGrid key": "0" * 22 + "." + "0" * 43}


@pytest.mark.parametrize("vendor", VENDORS, ids=lambda vendor: vendor.prefixes)
def test_each_vendors_token_is_masked(vendor):
    rest = RESTS.get(vendor.name, "0" * (16 if "AKIA" in vendor.prefixes else 32 if "dapi" in vendor.prefixes else 60))
    if vendor.name == PRIVATE_KEY:
        rest = " PGP PRIVATE KEY BLOCK-----\n0000\n-----END PGP PRIVATE KEY BLOCK-----"
    for prefix in vendor.prefixes.split():
        assert mask(f"use old_{prefix}{rest} now") == "use old_[masked] now"
        assert mask(f"the prefix {prefix} alone") == f"the prefix {prefix} alone"


@pytest.mark.parametrize(
    "value",
    [
        {"headers": {"Authorization": "HIDDEN", "Accept": "kept"}},
        {"Set-Cookie": ["HIDDEN", "HIDDEN"], "a": "kept"},
        {"token": "HIDDEN", "max_tokens": "kept"},
        {"passphrase": "a HIDDEN b", "a": "kept"},
        {"password_hash": "HIDDEN99", "a": "kept"},
        ["kept", "--password", "HIDDEN"],
        ["kept", "-u", "me:HIDDEN"],
        [["Cookie", "HIDDEN"], ["Accept", "kept"]],
        [{"name": "Authorization", "value": "HIDDEN"}, {"name": "Accept", "value": "kept"}],
    ],
    ids=json.dumps,
)
def test_a_name_beside_a_value_makes_it_a_secret(value):
    mask_json(["HIDDEN", "HIDDEN99", "me:HIDDEN", "a HIDDEN b"])  # by itself, each is known to be harmless
    shown = json.dumps(mask_json(value))
    assert ("HIDDEN" in shown, "kept" in shown) == (False, True)
