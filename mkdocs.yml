site_name: RuleGym
strict: true
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/
watch: [README.md, CHANGELOG.md]

nav:
  - Home: index.md
  - Tutorials: [tutorial-world.md, tutorial-theory.md, tutorial-puzzlescript.md, tutorial-pair.md]
  - Games: [grid-worlds.md, arc3.md, puzzlescript.md, sokoban.md, play.md, recordings.md]
  - Learning laws: [one-step.md, world-model.md, laws.md, chance.md, partial-views.md, scoring.md, players.md, competition.md]
  - Passing on rules: [referential-game.md, training.md, real-rules.md, analysis.md, language-models.md]
  - Your research: [own-agents.md, benchmarks.md, sb3.md, experiments.md]
  - Reference: [results.md, architecture.md, commands.md, api.md, changelog.md]

theme:
  name: readthedocs
  highlightjs: false  # It would load from the network. Pygments colours the code instead.
  navigation_depth: 3
extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/api]  # docs/hooks.py lays the package out there.
          options:
            allow_inspection: false
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
