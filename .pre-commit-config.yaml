# Switch on with `.conda/bin/pre-commit install`. The hooks use the versions in environment.yml.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .conda/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .conda/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: jupytext
        name: write each .ipynb from its .py with Jupytext, without outputs
        entry: .conda/bin/python scripts/pair_notebooks.py
        language: system
        files: ^notebooks/
        pass_filenames: false
