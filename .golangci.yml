version: "2"

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/morphogen-go/morphogen]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forcetypeassert
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import rules of docs/architecture.md. The longest matching prefix wins.
    depguard:
      rules:
        organism:
          list-mode: lax
          files: ["**/organism/**", "!$test"]
          allow: [github.com/morphogen-go/morphogen/organism]
          deny: &ours
            - pkg: github.com/morphogen-go/morphogen
              desc: see the layers in docs/architecture.md
        receipt:
          list-mode: lax
          files: ["**/receipt/**", "!$test"]
          allow: [github.com/morphogen-go/morphogen/organism]
          deny: *ours
        scheduler:
          list-mode: lax
          files: ["**/scheduler/**", "!$test"]
          allow:
            - github.com/morphogen-go/morphogen/organism
            - github.com/morphogen-go/morphogen/receipt
          deny: *ours
        verify-and-store:
          list-mode: lax
          files: ["**/verify/**", "**/store/**", "!$test"]
          allow:
            - github.com/morphogen-go/morphogen/organism
            - github.com/morphogen-go/morphogen/receipt
            - github.com/morphogen-go/morphogen/scheduler
          deny: *ours
        cells:
          list-mode: lax
          files: ["**/cells/**", "!$test"]
          allow:
            - github.com/morphogen-go/morphogen/organism
            - github.com/morphogen-go/morphogen/scheduler
            - github.com/morphogen-go/morphogen/cells
          deny: *ours
        manifests:
          list-mode: lax
          files: ["**/manifests/**", "!$test"]
          allow:
            - github.com/morphogen-go/morphogen/organism
            - github.com/morphogen-go/morphogen/cells
            - github.com/morphogen-go/morphogen/manifests
          deny: *ours
        root:
          list-mode: lax
          files: ["**/morphogen.go"]
          deny: &optional
            - pkg: github.com/morphogen-go/morphogen/store
              desc: a library user opts in to the database
            - pkg: github.com/morphogen-go/morphogen/cells/
              desc: a library user opts in to executors
            - pkg: github.com/morphogen-go/morphogen/internal
              desc: the host is no part of the library
        morphogentest:
          list-mode: lax
          files: ["**/morphogentest/**", "!$test"]
          allow: [github.com/morphogen-go/morphogen/internal/reuse]
          deny: *optional
        commands:
          list-mode: lax
          files: ["**/cmd/**", "!$test"]
          allow: [github.com/morphogen-go/morphogen/internal]
          deny: *ours

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
