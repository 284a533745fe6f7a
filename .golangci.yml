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
        maths:
          list-mode: strict
          files:
            - "**/internal/{affinity,descent,elementary,fft,force,knn,matrix,par,pca,quality,random,recipe,simd}/**"
            - "!**/internal/simd/gen/**"
            - "!$test"
          allow:
            - $gostd
            - golang.org/x/sys/cpu$
            - gonum.org/v1/gonum
            - github.com/sneq/sneq/internal/affinity$
            - github.com/sneq/sneq/internal/descent$
            - github.com/sneq/sneq/internal/elementary$
            - github.com/sneq/sneq/internal/fft$
            - github.com/sneq/sneq/internal/force$
            - github.com/sneq/sneq/internal/knn$
            - github.com/sneq/sneq/internal/matrix$
            - github.com/sneq/sneq/internal/par$
            - github.com/sneq/sneq/internal/pca$
            - github.com/sneq/sneq/internal/quality$
            - github.com/sneq/sneq/internal/random$
            - github.com/sneq/sneq/internal/simd$
          deny:
            - { pkg: net, desc: maths takes and returns slices and does no I/O }
            - { pkg: os, desc: maths takes and returns slices and does no I/O }
        nats:
          files: ["$all", "!**/internal/queue/**"]
          deny:
            - { pkg: github.com/nats-io, desc: reach NATS through internal/queue }
        s3:
          files: ["$all", "!**/internal/store/**", "!**/internal/services/**"]
          deny:
            - { pkg: github.com/minio/minio-go, desc: reach S3 through internal/store }
        services:
          files: ["$all", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/internal/services, desc: it is for tests }
        coordinator:
          files: ["**/coordinator/*.go", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/worker, desc: the two sides meet in internal/task }
        worker:
          files: ["**/worker/*.go", "!$test"]
          deny:
            - { pkg: github.com/sneq/sneq/coordinator, desc: the two sides meet in internal/task }
