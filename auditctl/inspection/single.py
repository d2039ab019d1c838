"""Loads single files for the commands that ask a question of their own, such as `catalog diff`."""

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.evidence.pipes import require_one_reader
from auditctl.evidence.source import Form, Source
from auditctl.inspection.examine import Examined, as_refusal, examine, refused
from auditctl.inspection.plans import Observer
from auditctl.inspection.recognise import recognise
from auditctl.inspection.search import Target, locate
from auditctl.inspection.settings import load_settings
from auditctl.inspection.targets import unexpected
from auditctl.kinds.base import Checker, Model
from auditctl.kinds.detector import Detector, Foreign
from auditctl.kinds.registry import KINDS, first_detector
from auditctl.model.errors import Unreadable
from auditctl.model.report import Result, Verdict


def examine_as(target: Target, detector: Detector, checker: Checker[Model], context: Context) -> Examined[Model]:
    """Examine one file that must be of a given kind. If it is not, the model is None and the result says why.

    An input that is not evidence, such as an OpenAPI document, is taken to be what the caller says it is.
    """
    source = target.source
    try:
        if target.refusal:
            raise target.refusal
        found = _recognise(source) if detector.name in KINDS else detector
        if found is detector:
            return examine(source, detector, checker, context)
        if isinstance(found, Detector):
            return Examined(refused(source, unexpected(f"a {found.name}", [detector.name]), context, found.name))
        description = found.description if isinstance(found, Foreign) else "an archive of a project"
        raise unexpected(description, [detector.name])
    except Exception as error:
        return Examined(refused(source, as_refusal(error), context))
    finally:
        source.release()


def kind_of(target: Target) -> Detector | None:
    """Return the kind of one file or directory, or None if it has none or cannot be read."""
    try:
        found = None if target.refusal else _recognise(target.source)
    except (Unreadable, MemoryError):
        return None
    return found if isinstance(found, Detector) else None


def _recognise(source: Source) -> object:
    if source.form is Form.DIRECTORY:
        entries = source.children()
        if detector := first_detector(lambda detector: detector.signs.directory(entries)):
            return detector
    return recognise(source)


class Session:
    """Loads the files of one such command. Keys in the environment demand no signature: the command names the kind."""

    def __init__(self, options: Options, observer: Observer, *paths: str | None) -> None:
        self.context = load_settings(options)._replace(unsigned_is_fine=True)
        self.paths = paths
        require_one_reader([*paths, *self.context.settings_paths])
        observer.check_inputs((*paths, *self.context.settings_paths), ())

    def read(self, path: str | Target, detector: Detector, checker: Checker[Model]) -> tuple[Result, Model | None]:
        """Load one file. If it is not sound, the model is None and the result has the findings."""
        target = locate(path, self.context) if isinstance(path, str) else path
        result, model, _ = examine_as(target, detector, checker, self.context)
        return result, None if result.verdict is Verdict.INVALID else model
