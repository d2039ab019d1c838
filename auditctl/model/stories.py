"""Tells a result's findings as people should read them: each cause once, with what followed from it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from auditctl.model.report import Finding, Level, Result
from auditctl.model.rules import Rule


class Story(NamedTuple):
    """A finding, and those that it explains. `words` name the cause if its rule's own would say too little."""

    lead: Finding
    consequences: Sequence[Finding] = ()
    words: str | None = None
    is_ending: bool = False  # it tells how a run ended, so a run that is still going has one too

    @property
    def level(self) -> Level:
        """The gravest level among its findings, so that folding one away never makes the cause look milder."""
        return min((finding.level for finding in (self.lead, *self.consequences)), key=lambda level: level.rank)


def story_of_ending(result: Result, order: Sequence[Rule | tuple[Rule, str]]) -> list[Story]:
    """Return the story of a run's end: the causes that have one of these rules, if any do. The earliest rule leads.

    A rule can be paired with one subject.
    """
    ranks: dict[tuple[str, str | None], int] = {}
    for number, key in enumerate(order):
        ranks[(key.code, None) if isinstance(key, Rule) else (key[0].code, key[1])] = number
    ranked = []
    for finding in result.findings:
        rank = ranks.get((finding.code, finding.subject), ranks.get((finding.code, None)))
        if rank is not None and finding.is_cause:
            ranked.append((rank, finding))
    findings = [finding for _, finding in sorted(ranked, key=lambda pair: pair[0])]
    return [Story(findings[0], findings[1:], is_ending=True)] if findings else []


def all_stories(result: Result, told: Iterable[Story]) -> list[Story]:
    """Return every finding in one story, the gravest first. One that is in none of those told stands alone."""
    stories = []
    taken: set[int] = set()
    for story in told:
        if not story.lead.waived and id(story.lead) not in taken:
            consequences = [one for one in story.consequences if not one.waived and id(one) not in taken]
            taken.update(map(id, (story.lead, *consequences)))
            stories.append(story._replace(consequences=consequences))
    left = (finding for finding in result.findings if id(finding) not in taken)
    stories += map(Story, sorted(left, key=lambda finding: finding.location.line or 0))
    return sorted(stories, key=lambda story: (story.lead.waived, story.level.rank))
