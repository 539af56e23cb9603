"""The page that takes each claim of both papers in turn."""

from collections import Counter
from collections.abc import Sequence

from foveal.studies.reproduce.pages.claim import CHANGED, FAILED, HELD, UNMEASURED, Claim
from foveal.studies.reproduce.pages.page import Page, table

_VERDICTS = {
    HELD: "the paper's own method meets the rule",
    CHANGED: "it does not, and Foveal's does: `field` for GRARF, `recurrent` for DRGNN",
    FAILED: "no method that was put to the rule meets it",
    UNMEASURED: "some run that the rule needs is missing",
}
_UNTESTED = (
    "The papers put some remarks to no experiment, and neither does this page: that 10 : 1 is a "
    "good ratio of GRARF's steps, the cost of its two-stage action, and that it suits any task on "
    "nodes. Foveal's `docs/methods.md` says where the printed equations fall short."
)


def claims_page(claims: Sequence[Claim]) -> Page:
    counts = Counter(case.verdict for claim in claims for case in claim.cases)
    meanings = [[verdict, meaning, counts[verdict]] for verdict, meaning in _VERDICTS.items()]
    blocks = [
        "Each claim has a rule, which is fixed in the code and is applied to the kept runs. Scores "
        "are means on test items, in percent.",
        table(["Verdict", "Meaning", "Cases"], meanings),
        _UNTESTED,
    ]
    rows, paper = [], ""
    for claim in claims:
        if paper != (paper := claim.page.partition("-")[0].upper()):
            blocks.append(f"## {paper}")
        lines = [[name, f"**{verdict}**", evidence] for name, verdict, evidence in claim.cases]
        blocks += [
            f"### {claim.says}",
            f"{claim.rule} See [{claim.page}]({claim.page}.md).",
            table(["Case", "Verdict", "Evidence"], lines),
        ]
        for case in claim.cases:
            rows.append({"paper": paper, "claim": claim.says, "rule": claim.rule} | case._asdict())
    return Page(blocks, rows)
