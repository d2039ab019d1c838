"""The tokens of well-known vendors, by the prefixes that they document. Every search is linear in the text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from auditctl.text.needles import Needles


class Vendor(NamedTuple):
    """The shape of one sort of token: the prefixes that it starts with, and a pattern for the rest."""

    name: str
    prefixes: str
    rest: str


PRIVATE_KEY = "a private key"
_LETTERS, _URL_SAFE = "[A-Za-z0-9]", r"[\w-]"
VENDORS = (
    Vendor(PRIVATE_KEY, "-----BEGIN", r" [A-Z0-9 ]{0,100}PRIVATE KEY(?: BLOCK)?-----"),
    Vendor("an age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}+"),
    Vendor("an AWS key", "AKIA ASIA", "[A-Z0-9]{16}"),
    Vendor("an API key", "sk-", _URL_SAFE + "{20,}+"),
    Vendor("an Atlassian token", "ATATT3", r"[\w=-]{30,}+"),
    Vendor("a Databricks token", "dapi", "[0-9a-f]{32}(?:-[0-9]+)?"),
    Vendor("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", "[0-9a-f]{40,}+"),
    Vendor("a Docker token", "dckr_pat_ dckr_oat_", _URL_SAFE + "{20,}+"),
    Vendor("a Doppler token", "dp.pt. dp.st. dp.sa.", r"[\w.-]{40,}+"),
    Vendor("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _LETTERS + "{30,}+"),
    Vendor("a GitHub token", "github_pat_", r"\w{30,}+"),
    Vendor(
        "a GitLab token", "glpat- glrt- gldt- glptt- glcbt- gloas- glsoat- glagent- glft-", r"[\w-]{20,}+(?:\.\w+)*+"
    ),
    Vendor("a Google key", "AIza", _URL_SAFE + "{30,}+"),
    Vendor("a Google token", "ya29. GOCSPX-", r"[\w-][\w.-]{19,}+"),
    Vendor("a Grafana token", "glsa_ glc_", r"[\w+/=]{30,}+"),
    Vendor("a Groq key", "gsk_", _LETTERS + "{40,}+"),
    Vendor("a Hugging Face token", "hf_ api_org_", _LETTERS + "{30,}+"),
    Vendor("a Linear key", "lin_api_", _LETTERS + "{30,}+"),
    Vendor("an npm token", "npm_", _LETTERS + "{30,}+"),
    Vendor("a Perplexity key", "pplx-", _LETTERS + "{40,}+"),
    Vendor("a Postman key", "PMAK-", "[0-9a-f]{24}-[0-9a-f]{30,}+"),
    Vendor("a PyPI token", "pypi-Ag", _URL_SAFE + "{20,}+"),
    Vendor("a Replicate token", "r8_", _LETTERS + "{35,}+"),
    Vendor("a RubyGems key", "rubygems_", "[0-9a-f]{40,}+"),
    Vendor("a SendGrid key", "SG.", r"[\w-]{16,32}+\.[\w-]{16,}+"),
    Vendor("a Sentry token", "sntrys_ sntryu_", r"[\w+/=]{40,}+"),
    Vendor("a Shopify token", "shpat_ shpca_ shppa_ shpss_", "[0-9a-fA-F]{32,}+"),
    Vendor("a Slack token", "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9-]{10,}+"),
    Vendor("a Square token", "sq0atp- sq0csp-", _URL_SAFE + "{22,}+"),
    Vendor("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _LETTERS + "{16,}+"),
    Vendor("a Supabase token", "sbp_ sb_secret_", _URL_SAFE + "{30,}+"),
    Vendor("a Tailscale key", "tskey-", "[A-Za-z0-9-]{20,}+"),
    Vendor("a Vault token", "hvs. hvb.", _URL_SAFE + "{24,}+"),
    Vendor("an xAI key", "xai-", _LETTERS + "{40,}+"),
)
_LONGEST_SHORT_PREFIX = 3
_LONGEST_TOKEN = 300  # or as much of one as it takes to know it
_BY_PREFIX = {prefix: vendor for vendor in VENDORS for prefix in vendor.prefixes.split()}
_PREFIXES = Needles(*_BY_PREFIX)


@cache
def _pattern(prefix: str) -> re.Pattern[str]:
    """A short prefix is also the end of many words, so it counts only at the start of one, or after an escape."""
    start = re.escape(prefix)
    if len(prefix) <= _LONGEST_SHORT_PREFIX or prefix == "ASIA":
        start += rf"(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start}))"
    return re.compile(start + _BY_PREFIX[prefix].rest, re.ASCII)


def is_plain_name(text: str) -> bool:
    """Whether text is lower-case words joined by hyphens or underscores, such as sk-customer-support-runs."""
    return re.fullmatch(r"[a-z]{1,20}+(?:[-_][a-z]{1,20}+){2,}+", text) is not None


def vendor_tokens(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield the name and the match of each token."""
    for prefix in _PREFIXES.present_in(text):
        for match in _pattern(prefix).finditer(text):
            if not is_plain_name(match[0]):
                yield _BY_PREFIX[prefix].name, match


def tokens_in_bytes(data: bytes) -> Iterator[tuple[int, str]]:
    """Yield the start and the name of each token in a long text, in order. All prefixes are looked for at once."""
    end = 0
    for start, prefix in _PREFIXES.places_in(data):
        if start >= end:
            # A colour code may stand before a token, so the caller alone decides whether it starts a word.
            text = data[start : start + _LONGEST_TOKEN].decode("latin-1")
            if (match := _pattern(prefix).match(text)) and not is_plain_name(match[0]):
                end = start + match.end()
                yield start, _BY_PREFIX[prefix].name
