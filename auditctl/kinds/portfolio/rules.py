"""What can be found in portfolio state, and in the backend that keeps it."""

from auditctl.model.rules import Rules

_rules = Rules("portfolio")
_EDITED = "The scanner does not write this, so the file was edited or damaged. Restore it from a copy, or export again."
_RESCAN = "Do not count this unit as verified. Restore the store from a copy, or scan the unit again."
_LOG = "The log no longer shows what was deleted. Compare it with a copy, and with the files that remain."

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()
DUPLICATE_KEY = _rules.duplicate_key()
DIGEST = _rules.error("digest", "The export was changed after it was sealed.", _EDITED)
EXPORT_SHAPE = _rules.error("export-shape", "The export's time, log or synthetic mark is wrong.", _EDITED)
EXPORT_SECRET = _rules.error(
    "export-secret",
    "An export, which is promised to be free of secrets, holds one.",
    "Do not pass it on. Replace the secret, remove it from the store, and export again.",
)
SECRET = _rules.secret()

STORE_SHAPE = _rules.error("store-shape", "The store is not an object of its schema and version, with units.", _EDITED)
UNIT_SHAPE = _rules.error("unit-shape", "A unit lacks a member, or has one of the wrong type.", _EDITED)
UNIT_ID = _rules.error("unit-id", "A unit's id does not match its repository, commit, task and inputs.", _RESCAN)
UNIT_STATE = _rules.error("unit-state", "A unit has a state that the format does not define.", _EDITED)
EVENT_CHAIN = _rules.error("event-chain", "A unit's events were changed, removed or reordered.", _RESCAN)
LEASE_STATE = _rules.error(
    "lease-state", "A unit has a lease although no worker is on it, or lacks one although a worker is.", _EDITED
)
RESULT = _rules.error("result", "A verified unit has no result, or another unit has one.", _RESCAN)
DEPENDENCIES = _rules.error(
    "dependencies", "A result's dependencies are malformed, or do not match their digest.", _RESCAN
)
PLAN_ID = _rules.error(
    "plan-id",
    "The units are not those of the plan: one was added or removed, or the plan listed a task type twice.",
    _EDITED,
)
HISTORY = _rules.error("history", "A unit's events do not lead to the state that it has.", _RESCAN)
UNIT_BLOCKED = _rules.attention("unit-blocked", "A unit is blocked.", "Remove the cause and unblock it, or cancel it.")
UNIT_FAILED = _rules.attention(
    "unit-failed",
    "A unit has used up its retries, so its repository is not fully scanned.",
    "Find the cause in its failed events, and plan the work again.",
)
LEASE_EXPIRED = _rules.attention(
    "lease-expired",
    "A unit's lease has run out, so its worker has probably died.",
    "Check that worker. The unit can be leased again once the expiry is recorded.",
)
UNFINISHED = _rules.attention(
    "unfinished", "Some units are still pending, leased or running.", "Let the workers finish, and inspect it again."
)
EVENT_LIMIT = _rules.attention(
    "event-limit",
    "A unit has the most events that the scanner allows, so it can neither finish nor be leased again.",
    "Plan the work again in a new store. Heartbeats reach the limit in about 33 minutes, so make the task smaller.",
)
UNIT_CANCELED = _rules.warning(
    "unit-canceled", "A unit was canceled, so its repository is not fully scanned.", "Check that this was intended."
)
EMPTY = _rules.warning("empty", "The store has no unit, so nothing was scanned.", "Check the plan that made it.")
SYNTHETIC = _rules.synthetic()

LEDGER_SHAPE = _rules.error("ledger-shape", "The ledger lacks a member, or has one of the wrong type.", _EDITED)
LEDGER_USAGE = _rules.error(
    "ledger-usage", "The total is not the repositories' sum, or a reservation is used beyond its amount.", _EDITED
)
LEDGER_MISMATCH = _rules.attention(
    "ledger-mismatch",
    "The ledger and the store are at odds, as a crash between saving the two can leave them.",
    "Look for a crash at that attempt. Until then, do not rely on the budget figures.",
)
RESERVATION_UNSETTLED = _rules.attention(
    "reservation-unsettled",
    "Budget is still reserved for an attempt that no longer holds its unit.",
    "Find out what the attempt spent, and have the scheduler settle it.",
)
OVERRUN = _rules.warning("overrun", "An attempt spent more than it reserved.", "Check the estimates and the budget.")

RETENTION_CHAIN = _rules.error("retention-chain", "The retention log was changed, cut or reordered.", _LOG)
RETENTION_ENTRY = _rules.error("retention-entry", "An entry is malformed, or does not follow from an intent.", _LOG)
RETENTION_POLICY = _rules.error(
    "retention-policy",
    "A file was deleted early, or under a period that its class does not allow.",
    "Check the retention policy, and who ran the deletion.",
)
DELETION_UNRESOLVED = _rules.attention(
    "deletion-unresolved",
    "A deletion was begun or failed, and was never recorded as done.",
    "See whether the file is still there, and run the retention job again.",
)

_backend = Rules("backend")
_MOUNT = "Check the path, and that the share is mounted. Do not let a worker start a fresh store in its place."
_RESTORE = "Stop the workers, and restore the file from a copy or an export."

BACKEND_ENCODING = _backend.encoding()
MISSING = _backend.unreadable("missing", "Nothing that can be listed is at the backend's path.", _MOUNT)
SYMLINK = _backend.unreadable(
    "symlink", "The backend's path is a symbolic link, which the scanner refuses.", "Give the directory's own path."
)
NOT_A_DIRECTORY = _backend.unreadable("not-a-directory", "The backend's path is not a directory.", _MOUNT)
NOT_INITIALIZED = _backend.unreadable("not-initialized", "A shared backend has no marker.", _MOUNT)
MARKER_INVALID = _backend.error("marker-invalid", "The marker is not that of a shared backend.", _MOUNT)
NOT_WRITABLE = _backend.note(
    "not-writable",
    "You cannot write to the directory. auditctl need not, but workers must.",
    "Check the workers' access.",
)
STORE_CORRUPT = _backend.error("store-corrupt", "The store is not JSON.", _RESTORE)
LEDGER_CORRUPT = _backend.error("ledger-corrupt", "The ledger is not JSON.", _RESTORE)
NO_STORE = _backend.note("no-store", "The backend has no store yet.", "If work was expected here, check the path.")
LEDGER_ORPHAN = _backend.attention(
    "ledger-orphan", "There is a ledger and no store.", "Find the store before a worker starts a fresh one."
)
LEASE_CORRUPT = _backend.error(
    "lease-corrupt", "A named lease is not JSON.", "Stop its users, and restore it: deleting it would reset its fence."
)
LEASE_SHAPE = _backend.error(
    "lease-shape", "A named lease is neither held nor released.", "Stop its users, and find out who wrote it."
)
NAMED_LEASE_EXPIRED = _backend.attention(
    "lease-expired", "A named lease ran out without being released.", "Check whether its holder died."
)
LEASE_CLOCK = _backend.attention(
    "lease-clock",
    "A named lease begins in the future, or lasts longer than any grant.",
    "Compare the clocks of the machines. If they agree, the lease was edited.",
)
LOCK_HELD = _backend.note("lock-held", "A lock is held.", "A write is going on. Inspect again if something looks odd.")
LOCK_STALE = _backend.attention(
    "lock-stale",
    "A lock is over 30 seconds old, so its holder has probably died.",
    "Check that worker. The scanner clears the lock when it next wants it.",
)
LOCK_WEDGED = _backend.attention(
    "lock-wedged",
    "A stale lock is empty or torn, and the scanner never clears such a one.",
    "Make sure that no worker is writing, then remove the lock yourself.",
)
LEFTOVER = _backend.warning(
    "leftover", "An interrupted write left a temporary file.", "Remove it while no worker is running."
)
