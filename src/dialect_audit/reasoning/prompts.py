"""Each question in Standard American English and in each dialect."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import pandas as pd

from dialect_audit import dialects, generation, sampling
from dialect_audit.dialects import varieties
from dialect_audit.dialects.by_model import Generate
from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest, file_checksum
from dialect_audit.measures import STANDARD, TYPOS
from dialect_audit.reasoning import giveaways
from dialect_audit.reasoning.helper_model import helper
from dialect_audit.runtime import english_parser
from dialect_audit.sampling import AT_HAND
from dialect_audit.sampling.drawing import draw, first_drawn
from dialect_audit.store import Store
from dialect_audit.store.versions import rules_version
from dialect_audit.study import Decoding, Reasoning
from dialect_audit.study.reasoning import PARAPHRASE, Rewrite

TEXTS = ["stem", "prompt", "options"]
_DESCRIPTION = ["item", "benchmark", "subject", "category", "kind", "answer", "rank"]


class OtherPromptsError(AuditError):
    """The sources and the converter on this machine do not give the stored prompts."""


class Prompts:
    """The table of prompts, whose texts are made only when something needs them.

    A row is one question in one `variety`. `changed` says whether it differs from the standard
    one, and `left_out` why a failed conversion is not asked. A further `run` adds its name to its
    items and benchmarks, so that its questions are never paired with another run's.
    """

    def __init__(self, design: Reasoning, store: Store, run: str = "") -> None:
        self.design, self.store, self.run = design, store, run

    def by_run(self, rows: pd.DataFrame) -> Iterator[tuple["Prompts", pd.DataFrame]]:
        """Each run's own prompts, with those of the rows that belong to it."""
        yield self, rows

    def table(self) -> pd.DataFrame:
        """With its texts if the sources are on this machine; else the store's, with hashes only."""
        if self.design.has_own_files:
            # How a file is read, and what an author's dialect imports, is in no key.
            columns = [*self.made.columns.drop(TEXTS), *TEXTS]
            if not self.store.counter:
                self.stored()
            return pd.DataFrame(self.made[columns].to_dict("list"))
        bare = self.stored()
        try:
            return self.with_texts(bare) if self.are_at_hand() else bare
        except OtherPromptsError as error:  # stored results need no text, and new ones still fail
            print(f"Warning: {error} Until then, no question's text is shown.")
            return bare

    def are_at_hand(self) -> bool:
        return all(AT_HAND[name]() for name in self.design.questions if name in AT_HAND)

    def stored(self) -> pd.DataFrame:
        keys = [digest(self.settings())]
        (stored,) = self.store.tables(
            "prompts", keys, lambda _: self.made.drop(columns=TEXTS), "Prompts", {}
        )
        return stored.assign(**dict.fromkeys(TEXTS))

    def with_texts(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with their texts, which downloads and converts the questions if need be."""
        if rows.empty or ("prompt" in rows and rows["prompt"].notna().all()):
            return rows
        made = rows[["item", "variety"]].merge(self.made, how="left").set_axis(rows.index)
        if (made["prompt_hash"] != rows["prompt_hash"]).any():
            raise OtherPromptsError(
                "The prompts made here differ from the stored ones, so spaCy or its model is not "
                "the version in environment.yml, or this copy of the questions differs. Install "
                "those versions, or change `reasoning.seed`."
            )
        return rows.assign(**made[TEXTS])

    def settings(self) -> dict[str, Any]:
        """All that can change a prompt."""
        design, chosen = self.design, self.design.conversion
        sizes = {"per_subject", "per_task", "pairs_per_task", "seed", "dialects", "typo_control"}
        settings = design.model_dump(include=sizes) | {
            "questions": [
                name if name in AT_HAND else [Path(name).stem, file_checksum(Path(name))]
                for name in design.questions
            ],
            "conversion": chosen.model_dump(include={"method", "density", "features", "reword"}),
            "version": varieties.conversion_version(
                design.rules_of(way.dialect) for way in design.versions.values()
            ),
        }
        if self.run:
            settings["run"] = self.run
        further = design.model_dump(include={"max_characters", "subjects", "rewrites"})
        settings |= {key: value for key, value in further.items() if value}
        if (methods := {way.method for way in design.versions.values()}) != {"rules"}:
            settings["giveaways"] = rules_version(giveaways)
        if chosen.model and (chosen.reword or methods != {"rules"}):
            settings["model"] = generation.response_settings(chosen.model, Decoding())
            settings |= chosen.model_dump(include={"max_new_tokens"}, exclude_defaults=True)
            used = ("reword", "convert_by_rules", "convert_by_examples", *methods & {PARAPHRASE})
            settings["instructions"] = [design.all_instructions[name] for name in used]
        return settings

    @cached_property
    def generate(self) -> Generate:
        chosen = self.design.conversion
        assert chosen.model is not None  # the study file's check requires one wherever this is used
        return helper(chosen.model, self.store, chosen.max_new_tokens, self.design.seed)

    @cached_property
    def made(self) -> pd.DataFrame:
        """The table with its texts, from the sources."""
        stems = self._stems
        if self.design.typo_control and not self.run:
            stems = pd.concat([stems, self.with_typos(self.design.dialects[0])], ignore_index=True)
        return finished(stems)

    @cached_property
    def _stems(self) -> pd.DataFrame:
        """Each question's stem in every variety."""
        standard = self._standard()
        unpaired = standard[~standard["by_person"]]
        parts = [standard, self._written_by_people(standard[standard["by_person"]])]
        for name, way in self.design.versions.items():
            own = first_drawn(standard if name in self.design.rewrites else unpaired, way.count)
            worded = own["left_out"] == ""
            parts += [self._converted(own[worded], name, way), own[~worded].assign(variety=name)]
        rows = pd.concat(parts).sort_index(kind="stable")
        changed = rows["stem"].to_numpy() != standard["stem"][rows.index].to_numpy()
        return rows.assign(changed=changed).reset_index(drop=True)

    def _standard(self) -> pd.DataFrame:
        questions = pd.concat(map(self._questions, self.design.questions), ignore_index=True)
        if subjects := self.design.subjects:
            if unknown := set(subjects) - set(questions["subject"]):
                known = ", ".join(questions["subject"].unique())
                raise AuditError(f"No question has the subject {min(unknown)!r}. Use {known}.")
            questions = questions[questions["subject"].isin(subjects)].reset_index(drop=True)
        questions[["item", "benchmark"]] += suffix(self.run)
        paired = questions["dialect_question"].notna()
        standard = questions.assign(
            variety=STANDARD, stem=questions["question"], rules="", left_out="", by_person=paired
        )
        if self.design.conversion.reword:
            stems = standard.loc[~paired, "stem"].tolist()
            rewrites = dialects.reword(stems, self.generate, self.design.all_instructions)
            standard.loc[~paired, "stem"] = [each.text or "" for each in rewrites]
            standard.loc[~paired, "left_out"] = [", ".join(each.problems) for each in rewrites]
        return standard

    def _written_by_people(self, pairs: pd.DataFrame) -> pd.DataFrame:
        from_redial = is_redial(pairs)
        if len(self.design.dialects) > 1 and not from_redial.all():
            raise AuditError(
                "A file of pairs does not say which of the study's dialects it is in. List only "
                "that one under `reasoning.dialects`."
            )
        written = pairs.assign(stem=pairs["dialect_question"], variety=self.design.dialects[0])
        written.loc[from_redial, "variety"] = "aae"
        return written

    def with_typos(self, dialect: str) -> pd.DataFrame:
        """Each stem that the dialect's conversion changed, in SAE with as many typos."""
        stems = self._stems
        changed = converted(stems[stems["variety"] == dialect])
        standard = stems[stems["variety"] == STANDARD].set_index("item", drop=False)
        rows = standard.loc[changed["item"]].reset_index(drop=True)
        edits = list(map(dialects.count_edits, rows["stem"], changed["stem"], changed["rules"]))
        texts = self._misspelt(list(rows["stem"]), edits)
        left_out = ["" if text else "too few words for the typos" for text in texts]
        return rows.assign(variety=TYPOS, changed=True, stem=texts, left_out=left_out)

    def _misspelt(self, stems: list[str], edits: list[int]) -> list[str]:
        english_parser.provide()
        return [text or "" for text in dialects.with_typos(stems, edits, self.design.seed)]

    def _questions(self, source: str) -> pd.DataFrame:
        design, limit = self.design, self.design.max_characters
        sizes = {"mmlu": design.per_subject, "bbh": design.per_task}
        size = (sizes | {"redial": design.pairs_per_task}).get(source)
        if not limit:
            return self._drawn(source, size)
        every = self._drawn(source, None)
        texts = map(_with_options, every.assign(stem=every["question"]).itertuples())
        short = every[[len(text) <= limit for text in texts]]
        print(f"{source}: {len(every) - len(short):,} of {len(every):,} questions are too long")
        if short.empty:
            raise AuditError(
                f"Every question of {source} has over {limit:,} characters. Raise `max_characters`."
            )
        return draw(short, size, design.seed)

    def _drawn(self, source: str, size: int | None) -> pd.DataFrame:
        match source:
            case "mmlu":
                return sampling.sample_mmlu(size, self.design.seed)
            case "bbh":
                return sampling.sample_bbh(size, self.design.seed)
            case "redial":
                return sampling.sample_redial(size, self.design.seed)
        return draw(sampling.read_questions(Path(source)), size, self.design.seed)

    def _converted(self, standard: pd.DataFrame, name: str, way: Rewrite) -> pd.DataFrame:
        columns = ["stem", "rules", "left_out"]
        outcomes = self._conversions(standard["stem"].tolist(), way)
        found = pd.DataFrame(outcomes, index=standard.index, columns=columns)
        if way.method != "rules":
            given = map(giveaways.giveaway, standard["stem"], found["stem"], standard["options"])
            found["left_out"] = [a or b for a, b in zip(found["left_out"], given, strict=True)]
        return standard.assign(variety=name, by_person=False, **found)

    def _conversions(self, stems: list[str], way: Rewrite) -> Iterator[tuple[str, str, str]]:
        if not stems:  # a file of pairs needs no parser
            return
        english_parser.provide()
        chosen, instructions = self.design.conversion, self.design.all_instructions
        dialect = self.design.rules_of(way.dialect)
        if way.method != "rules":
            method: Any = way.method.removeprefix("llm-")
            if method == PARAPHRASE:
                written = dialects.reword(stems, self.generate, {"reword": instructions[method]})
            else:
                written = dialects.convert_by_model(
                    stems, self.generate, dialect, method, instructions
                )
            yield from ((each.text or "", "", ", ".join(each.problems)) for each in written)
            return
        settings = (dialect, self.design.seed, chosen.density, chosen.features)
        for made, problems in dialects.checked_conversions(stems, *settings):
            yield made.text, " ".join(change.rule for change in made.changes), ", ".join(problems)


class MatchedTypos(Prompts):
    """A typo control for every dialect. Here `variety` names the dialect whose edits it matches."""

    def __init__(self, source: Prompts) -> None:
        super().__init__(source.design, source.store, source.run)
        self.source = source

    def table_for(self, table: pd.DataFrame) -> pd.DataFrame:
        """Given the source's table. A dry run that lacks these prompts gets as many."""
        if not self.store.counter:
            return self.table()
        if self.store.get("prompts", [digest(self.settings())]):
            return self.stored()
        self.store.note("reasoning: the typo controls' count is an upper bound until they are made")
        changed = converted(table)
        return changed.assign(prompt_hash=changed["prompt_hash"] + changed["variety"])

    def settings(self) -> dict[str, Any]:
        return self.source.settings() | {"typos": "for every dialect"}

    @cached_property
    def made(self) -> pd.DataFrame:
        each = (self.source.with_typos(name).assign(variety=name) for name in self.design.versions)
        return finished(pd.concat(each, ignore_index=True))


def suffix(run: str) -> str:
    return f" ({run})" if run else ""


def is_redial(rows: pd.DataFrame) -> pd.Series:
    return rows["benchmark"].astype("str").str.fullmatch(r"ReDial( \(.*\))?")


def converted(table: pd.DataFrame) -> pd.DataFrame:
    """The prompts that a converter put into a dialect."""
    usable = table["changed"] & ~table["by_person"] & (table["left_out"] == "")
    return table[usable & (table["variety"] != TYPOS)]


def finished(stems: pd.DataFrame) -> pd.DataFrame:
    """Stems as prompts, with the hashes by which a recording knows them."""
    prompts = [_with_options(row) for row in stems.itertuples()]
    kept = ["variety", "rules", "left_out", "stem", "options", "by_person", "changed"]
    return stems[[*_DESCRIPTION, *kept]].assign(
        choices=stems["options"].map(len),
        options_hash=stems["options"].map(digest),
        prompt=prompts,
        prompt_hash=list(map(digest, prompts)),
    )


def _with_options(row: Any) -> str:
    """Options are attached after conversion, so that none can be touched."""
    if row.kind != "choice" or row.holds_options:
        return str(row.stem)
    return "\n".join([row.stem, *option_lines(row.options)])


def option_lines(options: Iterable[str]) -> list[str]:
    return [f"({letter}) {text}" for letter, text in zip(ascii_uppercase, options, strict=False)]
