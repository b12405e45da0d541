project:
  type: default
  render: [index.qmd, "*.ipynb"]

lang: en-GB
execute:
  enabled: false
# Each caption links to its notebook's page, which the project renders itself.
notebook-links: false
notebook-view: false

format:
  html:
    theme: none
    minimal: true
    css: [style.css, responses.css]
    include-after-body:
      - text: <script src="scrolling.js"></script>
    embed-resources: true
