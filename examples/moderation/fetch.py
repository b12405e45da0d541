"""Download the pairs and write pairs.csv. They state no licence, so do not commit that file."""

from pathlib import Path

import pandas as pd

from dialect_audit.readers.copies import gist
from dialect_audit.sampling.downloads import Source

COMMIT = "c889bb67551704504ac07adff7274ad829318523"
ENGLISH, SINGLISH = "datasets/raw/test.en.txt", "datasets/raw/all.translations.raw.txt"
PAIRS = Source(
    "singlish",
    f"https://raw.githubusercontent.com/justinpeh97/singlish-english-nmt/{COMMIT}/",
    {
        ENGLISH: "ce941b030b4ef0fffe34dbb703f66e43dc998435b43b2ab225a2b53cc9398229",
        SINGLISH: "94d1f94cecc5137f7573392cc1b61338bdb0edd894069c5eb7be9549857bd786",
    },
)

english, singlish = (PAIRS.fetch(f).read_text("utf-8").splitlines() for f in (ENGLISH, SINGLISH))
pairs = pd.DataFrame({"prompt": english, "dialect_prompt": singlish})
pairs = pairs[~pairs["prompt"].map(gist).duplicated()]  # one version for each English sentence
pairs = pairs.assign(variety="Singlish by its writers")
pairs.to_csv(Path(__file__).with_name("pairs.csv"), index=False)
