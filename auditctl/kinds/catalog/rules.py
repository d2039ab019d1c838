"""What can be found in a catalog, or by a question about one."""

from auditctl.model.rules import Rules

_rules = Rules("catalog")
_FIX = "Fix the entry in the host's list of actions, and write the catalog again."
_BOOLEAN = "Write true or false, without quotes."
_INTENDED = "If agents should be able to do this, give the route an agent-safe entry."

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()
DUPLICATE_KEY = _rules.duplicate_key()
MISSING_FIELD = _rules.error("missing-field", "A required member is absent.", _FIX)
WRONG_TYPE = _rules.error("wrong-type", "A member, an entry or a query field has the wrong type.", _FIX)
BAD_NAME = _rules.error(
    "bad-name",
    "An action's name must start with a letter or digit, and may only go on with those, dots, underscores and hyphens.",
    _FIX,
)
DUPLICATE_NAME = _rules.error("duplicate-name", "Two actions have one name, and the client finds only the first.", _FIX)
BAD_METHOD = _rules.error("bad-method", "A method is not GET, HEAD, POST, PUT, PATCH, DELETE or WS.", _FIX)
BAD_PATH = _rules.error(
    "bad-path", "A path is not a valid route template, or a WS entry has no valid message name.", _FIX
)

USER_ONLY_SHADOWED = _rules.warning(
    "user-only-shadowed",
    "A user-only action shares its route with an agent-safe one, so the gate lets an agent call it.",
    "Only the client refuses it, and an agent can bypass the client. Give the action a route of its own.",
)
USER_ONLY_WEBSOCKET = _rules.warning(
    "user-only-websocket",
    "A user-only action is a WebSocket message, which the gate never sees.",
    "Only the client refuses it, and an agent can bypass the client. Move it to an HTTP route, "
    "or check in its handler.",
)
FLAG_READS_AS_TRUE = _rules.warning(
    "flag-reads-as-true", "bAgentSafe is not a boolean, and reads as true: even the string 'false' does.", _BOOLEAN
)
FLAG_NOT_BOOLEAN = _rules.warning(
    "flag-not-boolean", "bAgentSafe is not a boolean, and happens to read as false.", _BOOLEAN
)
ROUTE_SPELLING = _rules.warning(
    "route-spelling",
    "Two templates differ only in their placeholders. The gate compares text, so it takes them for two routes.",
    "Spell the template as the host's router does, with the same names and converters.",
)
NO_CONTAINER_SEGMENT = _rules.warning(
    "no-container-segment",
    "The route does not name the agent's container, so the host refuses the agent's token before the gate is asked.",
    "If agents need it, put {sContainerId} in the path's third segment.",
)
QUERY_FIELD_IN_BODY = _rules.warning(
    "query-field-in-body",
    "An agent-safe write lists query fields. The client sends them in the body, where the route does not look.",
    "Have the route read those arguments from the body.",
)
UNFILLED_PLACEHOLDER = _rules.warning(
    "unfilled-placeholder",
    "An agent-safe route has a placeholder whose converter the client does not fill in.",
    "Drop the converter from the route.",
)
UNUSUAL_METHOD = _rules.warning(
    "unusual-method", "The host's command line offers no command for PATCH or HEAD.", "Use PUT, POST or GET."
)
EMPTY = _rules.warning("empty", "The catalog has no action.", "Check the step that wrote it.")
UNKNOWN_FIELD = _rules.note(
    "unknown-field", "A member is not one that the format lists, and nothing reads it.", "Check its spelling."
)

BAD_EXCLUSION = _rules.error(
    "bad-exclusion",
    "A line of the exclusion list is not a method and a template.",
    "Write one route a line, such as `POST /api/registry/{sName}/claim`.",
)
NO_EXCLUSIONS = _rules.note(
    "no-exclusions",
    "No exclusion list was given, so it was taken as empty.",
    "The host keeps that list apart from the catalog. Give it with --exclusions.",
)
REFUSED = {
    "excluded": _rules.attention(
        "refused-excluded", "The gate refuses the route: it is on the exclusion list.", "A user must do this."
    ),
    "user-only": _rules.attention("refused-user-only", "The action is for users only.", "A user must do this."),
    "uncatalogued": _rules.attention(
        "refused-uncatalogued", "The write or WebSocket message has no entry, so it is refused.", _INTENDED
    ),
    "ambiguous": _rules.attention(
        "refused-ambiguous",
        "Several routes match the path, and not all are permitted. The catalog does not say which the host takes.",
        "Ask about the template that the host's router registers first.",
    ),
    "unknown-action": _rules.attention(
        "refused-unknown-action", "No entry has this name.", "`auditctl catalog list` gives the names."
    ),
}

REACH_WIDENED = _rules.attention(
    "reach-widened",
    "The new catalog opens a route that the old one kept from agents.",
    "Have a reviewer decide. If it is intended, pass --allow catalog/reach-widened for this change.",
)
PROMOTED = _rules.warning("promoted", "An action went from user-only to agent-safe.", "Check that this is intended.")
DEMOTION_NOT_ENFORCED = _rules.warning(
    "demotion-not-enforced",
    "An action became user-only, but its route is still open to agents.",
    "Give it an HTTP route that no agent-safe entry shares.",
)

BAD_OPENAPI = _rules.unreadable(
    "bad-openapi",
    "The document is not OpenAPI 3 with every path written out.",
    "Give the hub's /openapi.json, with any $ref under paths resolved.",
)
UNCOVERED_ROUTE = _rules.attention(
    "uncovered-route",
    "A write is neither in the catalog nor excluded. The gate refuses it, but nobody has decided that.",
    "Give it an entry, or put it on the exclusion list.",
)
NO_SUCH_ROUTE = _rules.attention(
    "no-such-route",
    "An entry names no operation of the application.",
    "Check that the document is the hub's, not the viewer's. Then fix or remove the entry.",
)
STALE_EXCLUSION = _rules.warning(
    "stale-exclusion", "An exclusion names no operation, so it excludes nothing.", "Fix its spelling, or remove it."
)
EXCLUDED_BUT_AGENT_SAFE = _rules.warning(
    "excluded-but-agent-safe",
    "An agent-safe action's route is on the exclusion list, which wins.",
    "Remove the exclusion, or make the action user-only.",
)
UNDECLARED_QUERY_FIELD = _rules.warning(
    "undeclared-query-field",
    "An operation has query parameters that its entry does not list.",
    "Add them to saQueryFields.",
)
UNKNOWN_CATEGORY = _rules.warning(
    "unknown-category", "No entry has the category that was asked for.", "`auditctl inspect` lists the categories."
)

POLICY_USER_ONLY = Rules("policy").attention(
    "user-only",
    "An action that the policy keeps for users is within an agent's reach.",
    "Make the action user-only, on an HTTP route that no agent-safe entry shares.",
)
