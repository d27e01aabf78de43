version: 2
project_name: morphogen

before:
  hooks:
    - go run ./internal/manpages man

builds:
  - &program
    id: morphogen
    binary: morphogen
    main: ./cmd/morphogen
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # the version comes from the tag, through the Go tool
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
  - <<: *program
    id: morphogen-temporal
    binary: morphogen-temporal
    main: ./cmd/morphogen-temporal

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, CHANGELOG.md, SECURITY.md, docs/*, man/*]

changelog:
  disable: true # CHANGELOG.md is written for users
