"""The ways in which work stops early."""

from auditctl.model.rules import Rule


class UsageError(ValueError):
    """A mistake in the arguments, a key, the trust file or the policy. Nothing is inspected."""


class Failure(RuntimeError):
    """The run itself went wrong, so there is no verdict."""


class Unreadable(Exception):
    """This input cannot be inspected further. It becomes a finding, and the other inputs go on."""

    def __init__(
        self, rule: Rule, message: str, *, line: int | None = None, member: str | None = None, advice: str = ""
    ) -> None:
        super().__init__(rule, message)  # with the same arguments, so that it can be pickled for a worker
        self.rule = rule
        self.message = message
        self.line = line
        self.member = member
        self.advice = advice

    def __str__(self) -> str:
        return self.message


def describe_bug(error: BaseException) -> str:
    """Name an exception's type and where it was raised.

    Its message is left out, because that could quote the evidence.
    """
    where, frame = "", error.__traceback__
    while frame:
        if (module := frame.tb_frame.f_globals.get("__name__", "")).startswith("auditctl"):
            where = f" in {module}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return type(error).__name__ + where
