version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - nolintlint
    - rowserrcheck
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # unchecked Close, Flush, Fprint and os.Remove

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
