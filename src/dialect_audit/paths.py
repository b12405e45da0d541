"""Where the shipped files and the user's cache are."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
STUDY_FILE = "study.yml"
DATA_VARIABLE = "DIALECT_AUDIT_DATA"
ANEW = "DIALECT_AUDIT_ANEW"  # set in the kernels of a reproduction


def shipped(*parts: str) -> Path:
    """A path under `data/`, `notebooks/` or `paper/`, in a checkout or an installed wheel."""
    bundled = PACKAGE / "_shipped"
    return (bundled if bundled.is_dir() else PACKAGE.parents[1]).joinpath(*parts)


def holds_our(kind: str, folder: Path) -> bool:
    """Whether the folder holds our `notebooks` or our `paper`, or a copy of them."""
    return (folder / {"notebooks": "12_identity_ask.py", "paper": "_verdicts.qmd"}[kind]).is_file()


def root_for(study_file: Path) -> Path:
    """The folder that gets `build/`: the current one, or its parent if it holds the notebooks."""
    here = Path.cwd()
    beside = Path(os.path.normpath(here / study_file)).parent / "notebooks"
    among_notebooks = holds_our("notebooks", here) or (here / "explore.ipynb").is_file()
    return here.parent if among_notebooks or here == beside else here


def cache_folder() -> Path:
    """The folder for stored results, downloads and converted models."""
    chosen = os.environ.get("DIALECT_AUDIT_CACHE")
    return Path(chosen).resolve() if chosen else platformdirs.user_cache_path("dialect-audit")
