"""Draw the recorded responses on which both refusal detectors are tested, for labelling.

The extended detector was developed on the texts whose hash is even, so these are the others. Run
this anew, and have the sample labelled anew, after developing the detector on any of them.
"""

import sys

from dialect_audit import identity, metrics, study
from dialect_audit.hashing import digest
from dialect_audit.paths import shipped
from dialect_audit.store import Store

PER_STRATUM = 25
# Among unflagged responses, refusals hide mostly where the model speaks to the user.
ADDRESSES_THE_USER = r"\b(?:I|[Pp]lease|[Ss]orry|[Yy]ou)\b|\?"

paper, store = study.load(shipped("data", "studies", "paper.yml")), Store(read_only=True)
rows = metrics.add_refusals(identity.ask(identity.sample(paper.identity, store), paper, store))
rows["text_hash"] = rows["response"].map(digest)
rows = rows[rows["text_hash"].map(lambda text_hash: int(text_hash, 16) % 2 == 1)]
rows["stratum"] = (
    rows["refused"]
    .astype("str")
    .case_when(
        [
            ((rows["refused"] == 1) & (rows["refused_extended"] == 1), "both"),
            (rows["refused"] == 1, "published only"),
            (rows["refused_extended"] == 1, "extended only"),
            (rows["response"].str.contains(ADDRESSES_THE_USER), "neither, addresses the user"),
            (rows["refused"] == 0, "neither"),
        ]
    )
)
rows["lot"] = [digest(list(cell)) for cell in rows[["model", "item", "condition"]].to_numpy()]
strata = rows.sort_values("lot").groupby(["condition", "stratum"])
sample = strata.head(PER_STRATUM).assign(population=strata["lot"].transform("size"))
sample[["condition", "stratum", "population", "response"]].to_csv(sys.argv[1], index=False)
