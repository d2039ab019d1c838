"""How a command wants its report to be shown. This is apart from the views, which a JSON report never loads."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from auditctl.model.views import Block
    from auditctl.views.listing import Listing, Sheet


class Layout(NamedTuple):
    """What a command wants its report to show, beyond the usual."""

    # Blocks that take the place of the list of files, and a headline that takes the place of the counts.
    overview: Sequence["Block"] = ()
    headline: str | None = None
    expanded: bool = False  # draw every file in full, not just a lone one
    terse: bool = False  # leave out the findings about single files
    causes_only: bool = False  # give only the causes of those findings
    told_codes: Sequence[str] = ()  # the overview tells these findings, or they would distract from it
    sheet: "Sheet | None" = None
    listing: Callable[[], "Listing"] | None = None  # for a page, in place of the list of files
    most_lines: int | None = None  # in a terminal, where the overview is then all that is drawn
