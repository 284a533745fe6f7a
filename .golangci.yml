version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    # misspell has no locale, so it takes British and American spelling alike.
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: context-as-argument
    depguard:
      rules:
        numeric:
          list-mode: strict
          files: ["**/internal/numeric/**", "!**/internal/numeric/simd/gen/**", "!$test"]
          allow:
            - $gostd
            - golang.org/x/sys/cpu$
            - gonum.org/v1/gonum
            - github.com/sneq/sneq/internal/numeric/
          deny:
            - { pkg: net, desc: maths takes and returns slices and does no I/O }
            - { pkg: os, desc: maths takes and returns slices and does no I/O }
        nats:
          files: ["$all", "!**/internal/cluster/queue/**"]
          deny:
            - { pkg: github.com/nats-io, desc: reach NATS through internal/cluster/queue }
        s3:
          files: ["$all", "!**/internal/storage/store/**", "!**/internal/testing/services/**"]
          deny:
            - { pkg: github.com/minio/minio-go, desc: reach S3 through internal/storage/store }
        services:
          files: ["$all", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/internal/testing/services, desc: it is for tests }
        coordinator:
          files: ["**/coordinator/*.go", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/worker, desc: the two sides meet in internal/task }
        worker:
          files: ["**/worker/*.go", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/coordinator, desc: the two sides meet in internal/task }
