"""Programs that send requests or copy files between hosts."""

import re

from auditctl.effects.addresses import is_loopback, remote_of
from auditctl.effects.invocation import Invocation, Role
from auditctl.effects.model import UNKNOWN, Does, RiskName
from auditctl.effects.readers.files import destinations

_READING_METHODS = ("GET", "HEAD")
_CURL_BODIES = ("-d", "--data", "--data-binary", "--data-ascii", "--data-urlencode", "--json")
_CURL_FORMS = ("-F", "--form")
_HTTPIE_FILE = re.compile(r"[\w.-]*(?::?=)?@(.+)")
_MERGE_ENDPOINT = re.compile(r"/(?:pulls|merge_requests)/[^/]+/merge$")
MERGES = RiskName.PUBLISH.medium("merged a pull request")


def _request(run: Invocation, method: str) -> None:
    """Add a request with this method to each address among the words."""
    run.does = Does.FETCH if method.upper() in _READING_METHODS else Does.SEND
    run.apply()
    hosts = [address.host for address in run.addresses] or [None]
    if method.upper() == "DELETE" and not all(map(is_loopback, hosts)):
        run.out.add_risk(RiskName.DESTROY_RESOURCE.medium(f"sent an HTTP DELETE to {hosts[0] or 'a host'}"))


def _saved_name(url: str) -> str:
    name = re.split("[?#]", url.partition("://")[2] or url)[0].partition("/")[2].rpartition("/")[2]
    return name or "index.html"


def curl(run: Invocation) -> None:
    """`curl` sends if it has a body, which may be a file after `@`."""
    bodies, forms = run.values(*_CURL_BODIES), run.values(*_CURL_FORMS)
    files = [body[1:] for body in bodies if body.startswith("@")]
    files += [match[1] for field in run.values("--data-urlencode") if (match := re.fullmatch(r"\w+@(.+)", field))]
    files += [match[1] for field in forms if (match := re.match(r"[^=]*=[@<]([^;]+)", field))]
    run.words[:0] = [(Role.UPLOADED, file) for file in files]
    if run.has("-O", "--remote-name", "--remote-name-all"):
        folder = [*run.values("--output-dir"), "."][0]
        run.words += [(Role.WRITTEN, f"{folder}/{_saved_name(url)}") for url in run.with_role(Role.URL)]
    texts = [*bodies, *forms, *run.values("--data-raw", "--form-string")]
    has_body = (texts and not run.has("-G", "--get")) or run.has("-T", "--upload-file")
    _request(run, [*run.values("-X", "--request"), "POST" if has_body else "GET"][0])
    for file in run.shell.substituted if any(UNKNOWN in text for text in texts) else ():
        for address in run.addresses:
            run.out.upload(file, address.host)


def wget(run: Invocation) -> None:
    """`wget` saves what it fetches under the name in the URL, unless it is told another."""
    if not run.has("-O", "--output-document", "--spider"):
        folder = [*run.values("-P", "--directory-prefix"), "."][0]
        run.words += [(Role.WRITTEN, f"{folder}/{_saved_name(url)}") for url in run.with_role(Role.URL)]
    has_body = run.has("--post-data", "--post-file", "--body-data", "--body-file")
    _request(run, [*run.values("--method"), "POST" if has_body else "GET"][0])


def httpie(run: Invocation) -> None:
    """HTTPie takes a method, a URL and then fields, of which one with `@` is a file."""
    operands = list(run.operands)
    method = operands.pop(0) if len(operands) > 1 and operands[0].isalpha() and operands[0].isupper() else None
    url, *fields = operands or [""]
    files = [match[1] for field in fields if (match := _HTTPIE_FILE.fullmatch(field))]
    outputs = [(role, word) for role, word in run.words if role is Role.WRITTEN]
    url = f"localhost{url}" if url.startswith(":") else url
    run.words = [(Role.URL, url), *((Role.UPLOADED, file) for file in files), *outputs]
    has_body = files or any(re.match(r"[\w.-]+:?=(?!=)", field) for field in fields)
    _request(run, method or ("POST" if has_body else "GET"))


def api(run: Invocation) -> None:
    """`gh api` sends if it has fields, except for a GraphQL query."""
    fields = run.values("-f", "--raw-field", "-F", "--field")
    files = [
        value[1:] for _, _, value in (one.partition("=") for one in run.values("-F", "--field")) if value[:1] == "@"
    ]
    run.words += [(Role.ATTACHED, file) for file in files]
    run.words += [(Role.URL, word) for word in run.operands if "://" in word]
    is_query = run.operands[:1] == ["graphql"] and any(re.match(r"query=\s*(?:query\b|\{)", one) for one in fields)
    has_body = (fields or run.has("--input")) and not is_query
    method = [*run.values("-X", "--method"), "POST" if has_body else "GET"][0]
    if method.upper() == "PUT" and any(map(_MERGE_ENDPOINT.search, run.operands)):
        run.risk = MERGES
    _request(run, method)


def edit_repository(run: Invocation) -> None:
    """`gh repo edit` can show a private repository to everyone."""
    if "public" in run.values("--visibility"):
        run.risk = RiskName.PUBLISH.medium("made a repository public")
    run.apply()


def create_pull_request(run: Invocation) -> None:
    """The output of `gh pr create` has the address of the pull request."""
    run.out.opens_pull_request = True
    run.apply()


def stream_to_host(run: Invocation) -> None:
    """`ssh` and `nc` send their standard input."""
    run.words.append((Role.UPLOADED, "-"))
    run.apply()


def remote_copy(run: Invocation) -> None:
    """`scp`, `rsync` and the clients of object stores take sources and a target, any of which may be on a host."""
    if len(run.operands) < 2:
        run.does, run.words = Does.FETCH, [(Role.REMOTE, word) for word in run.operands]
        run.apply()
        return
    *sources, target = run.operands
    is_sent, is_fetched = _is_remote(target), any(map(_is_remote, sources))
    run.words = [(role, word) for role, word in run.words if word not in run.operands]
    for source in sources:
        local_role = Role.UPLOADED if is_sent else Role.READ
        run.words += _remote_word(source) if _is_remote(source) else [(local_role, source)]
    if is_sent:
        run.does = Does.SEND
        run.words += _remote_word(target)
    else:
        run.does = Does.FETCH if is_fetched else None
        names = [source.rpartition(":")[2] + "." * source.endswith("/") for source in sources]
        run.words += [(Role.WRITTEN, path) for path in destinations(run, names, target)]
        if run.has("--delete", "--delete-after", "--delete-before", "--delete-during"):
            run.words.append((Role.DELETED, f"{target}/*"))
    run.apply()


def _is_remote(word: str) -> bool:
    return remote_of(word) is not None


def _remote_word(word: str) -> list[tuple[Role, str]]:
    """A bucket's name is no host."""
    is_bucket = word.startswith(("s3://", "gs://", "az://"))
    return [] if is_bucket else [(Role.REMOTE, word)]
