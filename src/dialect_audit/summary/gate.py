"""Turn a study's rulings into an exit code and files, for continuous integration."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from dialect_audit.chain.verdicts import outcomes_of
from dialect_audit.errors import AuditError
from dialect_audit.generation.stored import when_collected
from dialect_audit.measures import TYPOS
from dialect_audit.paths import root_for
from dialect_audit.pipeline import build
from dialect_audit.stats.ruling import FAILS, PASSES, UNDECIDED, Ruling, rulings
from dialect_audit.study import Model
from dialect_audit.summary.gate_runs import asking_afresh
from dialect_audit.workspace import Workspace, replacing

FORMAT_VERSION = 1
PASSED, FAILED, NOT_MADE = 0, 1, 2
_REPORTED = """
model measure label decision standing verdict estimate low high p_holm pairs left_out margin
largest_harm
""".split()
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Gate:
    """The comparisons of groups, the `faults` that keep it from a pass, and other `notes`."""

    comparisons: list[dict[str, Any]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    strict: bool = False
    notes: list[str] = field(default_factory=list)
    study_file: str = ""

    def having(self, decision: str) -> list[dict[str, Any]]:
        return [each for each in self.comparisons if each["decision"] == decision]

    @property
    def exit_code(self) -> int:
        if self.having(FAILS):
            return FAILED
        return PASSED if self.having(PASSES) and not self.faults else NOT_MADE

    @property
    def conclusion(self) -> str:
        count = f"{len(self.having(FAILS))} of {len(self.comparisons)} comparisons"
        bar = "one margin" if self.strict else "three margins"
        return {
            FAILED: f"FAILED: a group was served worse, beyond the margin, in {count}.",
            PASSED: f"PASSED: a harm of {bar} is ruled out in every comparison.",
            NOT_MADE: "COULD NOT TELL whether any group is served worse.",
        }[self.exit_code]

    def __str__(self) -> str:
        order = (FAILS, UNDECIDED, PASSES)
        rows = sorted(self.comparisons, key=lambda each: order.index(each["decision"]))
        lines = [f"{each['decision']}: {each['model']}, {each['summary']}" for each in rows]
        return "\n".join([*lines, *self.notes, *self.faults, self.conclusion])

    def write_json(self, path: Path) -> None:
        content = {"format_version": FORMAT_VERSION, "exit_code": self.exit_code}
        with replacing(path) as draft:
            text = json.dumps(content | {"conclusion": self.conclusion} | vars(self), indent=1)
            draft.write_text(text, "utf-8")

    def write_junit(self, path: Path) -> None:
        """A test for each comparison, and one in error for each fault."""
        marks = {FAILS: "failure", UNDECIDED: "error"}
        cases = [
            (c["model"], f"{c['measure']}: {c['label']}", marks.get(c["decision"]), c["summary"])
            for c in self.comparisons
        ]
        cases += [("audit", "The audit could tell", "error", fault) for fault in self.faults]
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(root, "testsuite", name="dialect-audit")
        suite.set("tests", str(len(cases)))
        for total, kind in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(total, str(sum(mark == kind for _, _, mark, _ in cases)))
        for group, name, mark, message in cases:
            case = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
            if mark:
                ElementTree.SubElement(case, mark, message=message)
        with replacing(path) as draft:
            draft.write_text(_NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")), "utf-8")


def gate(
    workspace: Workspace, strict: bool = False, model: str | None = None, reuse: bool = False
) -> Gate:
    """Judge all of the study's models, or the one named. Served ones are asked unless `reuse`."""
    judged = [each for each in workspace.study.asked_models if model in (None, each.title)]
    if not judged:
        titles = ", ".join(each.title for each in workspace.study.asked_models)
        raise AuditError(f"Name one of the study's own models: {titles or 'none'}.")
    if model and all(each.treats_models_alike for each in workspace.study.designs.values()):
        # An earlier release's server may be gone, and asking it would be paid for.
        alone = {"models": judged, "judge": workspace.study.judging_model}
        workspace = replace(workspace, study=workspace.study.model_copy(update=alone))
    with asking_afresh(workspace, [] if reuse else judged):
        build(workspace, "report")
    return decided(workspace, judged, strict)


def decided(workspace: Workspace, judged: Sequence[Model], strict: bool) -> Gate:
    """The gate's decision on these models, from a study's finished tables."""
    rows, replies = workspace.read("summary_deciding"), workspace.all_responses()
    ruled = rulings(rows, outcomes_of(rows), strict, [each.title for each in judged])
    notes = [f"{each.model}: {line}" for each in ruled for line in each.notes]
    notes += _causes(workspace, [each.title for each in judged])
    notes += [f"{m.title}: {when}" for m in judged if (when := when_collected(replies, m.title))]
    faults = [f"{each.model}: {line}" for each in ruled for line in each.doubts]
    return Gate([row for each in ruled for row in _reported(each)], faults, strict, notes)


def _causes(workspace: Workspace, models: list[str]) -> Iterator[str]:
    for part in (each for each in workspace.study.parts if workspace.has(f"{each}_causes")):
        causes, outcomes = workspace.read(f"{part}_causes"), workspace.outcomes(part)
        for row in causes[causes["explains"] & causes["model"].isin(models)].itertuples():
            cause = (
                "as many typos give" if row.rule == TYPOS else f"the rule {row.rule} alone gives"
            )
            harm = f"{outcomes[row.measure].title}, {row.group}" + f", {row.topic}" * bool(
                row.topic
            )
            yield f"{row.model}: {cause} {min(row.share, 1):.0%} of the gap in {harm}."


def _reported(ruling: Ruling) -> Iterator[dict[str, Any]]:
    records = json.loads(ruling.rows[_REPORTED].to_json(orient="records", double_precision=15))
    for record, row in zip(records, ruling.rows.itertuples(), strict=True):
        about = ruling.outcomes[row.measure]
        summary = f"{about.title} ({about.unit}), {row.label}: {about.with_interval(row)}"
        yield record | {"summary": summary}


def study_key(study_file: Path) -> str:
    """The study file as `gate.json` names it, which holds no path of the machine."""
    return study_file.absolute().relative_to(root_for(study_file), walk_up=True).as_posix()


def earlier_folders(study_file: Path) -> Iterator[Path]:
    """Where a study that cannot be read has its verdicts: those of its file, or of its `name`."""
    text = study_file.read_text("utf-8-sig", "replace") if study_file.is_file() else ""
    named = re.findall(r"""(?m)^name\s*:\s*["']?([\w.-]+)""", text)
    for path in (root_for(study_file) / "build").glob("*/gate.json"):
        with suppress(ValueError):
            of_file = json.loads(path.read_bytes()).get("study_file") == study_key(study_file)
            if of_file or path.parent.name in named:
                yield path.parent
