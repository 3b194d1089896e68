- id: autopatch-check
  name: autopatch check
  description: Lists the known bugs of the library releases that a dependency file pins.
  entry: autopatch check
  language: python
  require_serial: true
  files: |
    (?x)^(?!\.github/)(.*/)?(
      [^/]*requirements[^/]*\.(txt|in|lock) | requirements/[^/]+\.(txt|in) | constraints[^/]*\.txt
      | (uv|poetry|pdm|pixi|Pipfile)\.lock | pylock[^/]*\.toml | conda-lock\.yml
      | (pyproject|pixi)\.toml | Pipfile | setup\.cfg | environment[^/]*\.ya?ml
    )$
