version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - ginkgolinter
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    forbidigo:
      forbid:
        - pattern: ^time\.Sleep$
          msg: wait for an event, not for time to pass
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    depguard:
      rules:
        everywhere:
          deny:
            - pkg: k8s.io/kubernetes
              desc: it cannot be imported without replace directives
            - pkg: sigs.k8s.io/controller-runtime/pkg/client/fake
              desc: test against the real API server
            - pkg: k8s.io/client-go/kubernetes/fake
              desc: test against the real API server
        fill:
          files: ["**/fillers/fill/*.go", "!$test"]
          deny:
            - pkg: github.com/seatrial/seatrial
              desc: fill imports nothing of ours
        framework:
          files: ["**/framework/**", "!$test"]
          deny:
            - pkg: github.com/seatrial/seatrial/clusters
              desc: the built-in model plugs in through the public hooks
            - pkg: github.com/seatrial/seatrial/fillers$
              desc: the built-in model plugs in through the public hooks
        lean-core:
          files: ["**/framework/*.go", "**/framework/match/*.go", "!$test"]
          deny:
            - pkg: sigs.k8s.io/kind
              desc: only users of the kind backend pay for it
            - pkg: github.com/onsi/ginkgo
              desc: only users of the Ginkgo adapter pay for it
        pure:
          files: ["**/clusters/render/**", "**/clusters/check/**", "!$test"]
          deny:
            - pkg: os
              desc: render and check do no I/O
            - pkg: net/http
              desc: render and check do no I/O
            - pkg: sigs.k8s.io/controller-runtime/pkg/client
              desc: render and check do no I/O
        # Inside the framework, imports point down this list: engine, operator and standins, backend, traffic, watch, report, proc, object, cases.
        # docs/architecture.md has the picture.
        inside-operator:
          files: ["**/framework/internal/operator/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
        inside-standins:
          files: ["**/framework/internal/standins/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
        inside-backend:
          files: ["**/framework/internal/backend/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
        inside-traffic:
          files: ["**/framework/internal/traffic/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
        inside-watch:
          files: ["**/framework/internal/watch/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/traffic, desc: imports point down}
        inside-report:
          files: ["**/framework/internal/report/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/traffic, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/watch, desc: imports point down}
        inside-proc:
          files: ["**/framework/internal/proc/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/traffic, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/watch, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/report, desc: imports point down}
        inside-object:
          files: ["**/framework/internal/object/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/traffic, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/watch, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/report, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/proc, desc: imports point down}
        inside-cases:
          files: ["**/framework/internal/cases/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/framework/internal/engine, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/operator, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/standins, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/backend, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/traffic, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/watch, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/report, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/proc, desc: imports point down}
            - {pkg: github.com/seatrial/seatrial/framework/internal/object, desc: imports point down}
        engine:
          files: ["**/framework/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/seatrial/seatrial/framework/internal/backend/simulated$
              desc: the engine knows a backend by its contract
            - pkg: github.com/seatrial/seatrial/framework/internal/backend/controlplane
              desc: the engine knows a backend by its contract
            - pkg: github.com/seatrial/seatrial/framework/internal/backend/remote
              desc: the engine knows a backend by its contract
        remote:
          files: ["**/framework/internal/backend/remote/**", "!$test"]
          deny:
            - pkg: github.com/seatrial/seatrial/framework/internal/backend/simulated
              desc: a real cluster simulates nothing
            - pkg: github.com/seatrial/seatrial/framework/internal/backend/controlplane
              desc: a real cluster has a control plane of its own
        object:
          files: ["**/framework/internal/object/**", "!$test"]
          deny:
            - pkg: os
              desc: these are functions on objects, which do no I/O
            - pkg: net/http
              desc: these are functions on objects, which do no I/O
            - pkg: sigs.k8s.io/controller-runtime/pkg/client
              desc: these are functions on objects, which do no I/O
        checks:
          files: ["**/framework/verify/**", "!$test"]
          deny:
            - pkg: github.com/seatrial/seatrial/framework/internal/engine$
              desc: a check uses only the interfaces of engine/checks
            - pkg: github.com/seatrial/seatrial/framework/internal/operator
              desc: a check uses only the interfaces of engine/checks
        sample-operator:
          files: ["**/suites/operator/**"]
          deny:
            - pkg: github.com/seatrial/seatrial/clusters
              desc: the sample uses only what any operator author has
            - pkg: github.com/seatrial/seatrial/internal
              desc: the sample uses only what any operator author has
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/seatrial/seatrial]
