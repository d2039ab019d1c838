"""Shows each journal of a page together with its family, as `journal tree` judges that."""

from collections.abc import Sequence

from auditctl.kinds.journal.family import Family, check_family, draw, families_among
from auditctl.kinds.journal.results import facts_of
from auditctl.kinds.journal.retry import retry_line
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Verdict, worst
from auditctl.model.views import Block, Fields, Tree, View
from auditctl.text.wording import count

_MOST_AT_THE_TOP = 50  # runs. Past this, only the families that do not pass are drawn there


def view_together(viewed: Sequence[tuple[Result, View]]) -> tuple[list[Block], list[tuple[Result, View]]]:
    """Return the tree for the top of a page, and the view of each journal that has a family."""
    views = {id(result): view for result, view in viewed}
    trees, changed = [], []
    for family in families_among([result for result, _ in viewed]):
        judged = _judged(family)
        tree, verdict = draw(judged), worst(result.verdict for result in judged.values())
        retry = retry_line(list(judged.values()), whole_family=True)
        trees.append((verdict, tree))
        for result, checked in zip(family.values(), judged.values(), strict=True):
            faults = [finding.message for finding in checked.findings[len(result.findings) :]]
            changed.append((result, _in_family(views[id(result)], result, verdict, retry, faults, tree)))
    trees.sort(key=lambda pair: pair[0].rank)
    if sum(len(tree.nodes) for _, tree in trees) <= _MOST_AT_THE_TOP:
        return [Tree("Families", [node for _, tree in trees for node in tree.nodes])], changed
    troubled = [tree for verdict, tree in trees if verdict is not Verdict.PASS]
    text = f"{count(len(trees), 'family', 'families')}, of which {len(troubled):,} do not pass. Each run shows its own."
    nodes = [node for tree in troubled for node in tree.nodes]
    return [Fields([("Families", text)]), Tree("Families that do not pass", nodes)], changed


def _judged(family: Family) -> Family:
    amendments = Amendments(lambda path, sha256: Findings())
    check_family(family, amendments)
    return {name: amendments.applied_to(result) for name, result in family.items()}


def _in_family(view: View, result: Result, verdict: Verdict, retry: str, faults: Sequence[str], tree: Tree) -> View:
    facts, blocks = facts_of(result), list(view.blocks)
    if facts and facts["children"] and blocks and isinstance(blocks[0], Fields):
        rows = [row for row in blocks[0].rows if row[0] != "Retry"]
        blocks[0] = Fields([*rows, ("Retry", f"for the whole family: {retry}")])
    blocks.insert(1, tree)
    blocks.insert(1, Fields([("Family", fault) for fault in faults]))
    if verdict.rank >= result.verdict.rank:
        return view._replace(blocks=blocks)
    headline = f"its family is {verdict.upper()}; {view.headline}"
    return view._replace(headline=headline, blocks=blocks, troubled=True)
