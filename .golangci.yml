version: "2"
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, ginkgolinter, intrange, misspell, nolintlint, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [depguard, unparam]
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: ["(*bufio.Writer).Write", "(*bufio.Writer).WriteByte", "(*bufio.Writer).WriteString"]
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    depguard:
      # Imports point one way: cmd, remote, actors, planner, messages, schema.
      rules:
        schema:
          files: ["${base-path}/schema/**"]
          deny:
            - { pkg: github.com/troupe-db/troupe, desc: schema is the bottom layer; move the code up }
        below-planner:
          files: ["${base-path}/messages/**"]
          deny:
            - { pkg: github.com/troupe-db/troupe/planner, desc: messages may import only schema }
        below-actors:
          files: ["${base-path}/schema/**", "${base-path}/messages/**", "${base-path}/planner/**"]
          deny:
            - { pkg: github.com/troupe-db/troupe/actors, desc: pass in what is needed }
            - { pkg: github.com/asynkron/protoactor-go, desc: actors belong in actors/ and remote/ }
        below-remote:
          files: ["${base-path}/messages/**", "${base-path}/planner/**", "${base-path}/actors/**"]
          deny:
            - { pkg: github.com/troupe-db/troupe/remote, desc: declare an interface and let remote/node wire it }
        state-machines:
          files: ["**/internal/store/**", "**/internal/exec/**", "**/internal/entries/**", "**/internal/commit/**", "**/internal/replica/**", "**/internal/keeper/**"]
          deny:
            - { pkg: github.com/asynkron/protoactor-go, desc: return an effect and let the actor perform it }
        client:
          files: ["${base-path}/remote/client/**", "${base-path}/remote/transport/**"]
          deny:
            - { pkg: github.com/troupe-db/troupe/actors, desc: a client speaks only messages }
            - { pkg: github.com/troupe-db/troupe/planner, desc: a client carries no parser }
            - { pkg: github.com/hashicorp/raft, desc: a client carries no Raft }
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
