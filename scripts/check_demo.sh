#!/usr/bin/env bash
# Run the demo notebook of the last commit as `binder` or `colab` would, with no data set or model.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
tools=$checkout/.conda/bin
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
git clone --quiet "$checkout" clone

case "${1:-}" in
  binder)
    cd clone
    python3 -c 'import runpy; runpy.run_path("scripts/setup_environment.py")["create"]()'
    export PATH=$PWD/.conda/bin:/usr/bin:/bin
    ./postBuild
    cd notebooks
    ;;
  colab)
    # The notebook alone, in a Python that has older versions of the usual libraries.
    "$tools/uv" venv --quiet --seed --python "$tools/python" venv
    "$tools/uv" pip install --quiet --python venv ipykernel papermill torch spacy \
      "numpy==2.0.*" "pandas==2.2.*" "pyarrow==18.*" "matplotlib==3.10.*" "ipywidgets==7.7.*"
    export PATH=$folder/venv/bin:/usr/bin:/bin
    cp clone/notebooks/demo.ipynb .
    ;;
  *)
    echo "Name the set-up: binder or colab." >&2
    exit 2
    ;;
esac

unset DIALECT_AUDIT_DATA
export DIALECT_AUDIT_CACHE=$folder/cache HF_HOME=$folder/models HF_HUB_OFFLINE=1
"$tools/python" "$checkout/benchmarks/peak_memory.py" papermill --no-progress-bar \
  -p REPOSITORY "file://$folder/clone" demo.ipynb "$folder/executed.ipynb"
grep -q image/png "$folder/executed.ipynb"
