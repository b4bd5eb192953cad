# The StatefulSet merge: inside a container. docs/reference/case-formats.md describes the format.
cases:
- name: command-and-args-are-never-joined
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, command: [db, serve], args: [--a, --b]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, command: [], args: [--c]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, command: [db, serve], args: [--c]}]}}}}

- name: env-bare-name-blanks
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: B, value: "2"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: A}, {name: B, value: "2"}]}]}}}}

- name: env-reference-moves-with-what-it-needs
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: Z, value: "0"}, {name: B, value: "2"}, {name: C, value: "$(B)"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(C)"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: B, value: "2"}, {name: C, value: "$(B)"}, {name: A, value: "$(C)"}, {name: Z, value: "0"}]}]}}}}

- name: env-references-move-in-the-order-of-mention
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(C)$(B)"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: C, value: "3"}, {name: B, value: "2"}, {name: A, value: "$(C)$(B)"}]}]}}}}

- name: env-reference-to-a-new-variable
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: URL, value: "x"}, {name: Z, value: "0"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: URL, value: "$(HOST)"}, {name: HOST, value: "db"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: HOST, value: "db"}, {name: URL, value: "$(HOST)"}, {name: Z, value: "0"}]}]}}}}

- name: env-escapes-are-no-references
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$$(B)$$$(C)$(ABSENT)$("}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: C, value: "3"}, {name: A, value: "$$(B)$$$(C)$(ABSENT)$("}, {name: B, value: "2"}]}]}}}}

- name: env-forward-reference-of-the-base-stays
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(B)"}, {name: B, value: "2"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: C, value: "$(A)"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(B)"}, {name: B, value: "2"}, {name: C, value: "$(A)"}]}]}}}}

- name: env-cycle-is-left-alone
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(B)"}, {name: B, value: "$(C)"}, {name: C, value: "$(A)$(C)"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(B)"}, {name: B, value: "$(C)"}, {name: C, value: "$(A)$(C)"}]}]}}}}

- name: env-cycle-that-is-needed-moves-as-it-is
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: E, value: "1"}, {name: A, value: "$(B)"}, {name: B, value: "$(A)"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: E, value: "$(B)"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "$(B)"}, {name: B, value: "$(A)"}, {name: E, value: "$(B)"}]}]}}}}

- name: env-repeated-in-the-base-overrides-the-effective-one
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "3"}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}, {name: A, value: "3"}]}]}}}}

- name: env-named-twice
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: "1"}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: B, value: "1"}, {name: B, value: "2"}]}]}}}}
  expected:
    error: duplicate

- name: env-of-a-new-container-is-ordered-too
  inputs:
    base: {spec: {template: {spec: {containers: []}}}}
    override: {spec: {template: {spec: {containers: [{name: db, env: [{name: A, value: $(B)}, {name: B}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, env: [{name: B}, {name: A, value: $(B)}]}]}}}}

- name: env-from-is-a-union
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, envFrom: [{configMapRef: {name: a}}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, envFrom: [{secretRef: {name: s}}, {configMapRef: {name: a}}, {prefix: P_, configMapRef: {name: a}}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, envFrom: [{configMapRef: {name: a}}, {secretRef: {name: s}}, {prefix: P_, configMapRef: {name: a}}]}]}}}}

- name: ports-match-on-protocol-too
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, ports: [{name: dns, containerPort: 53}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP, hostPort: 53}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, ports: [{name: dns, containerPort: 53, protocol: TCP, hostPort: 53}, {containerPort: 53, protocol: UDP}]}]}}}}

- name: port-takes-the-number-another-gives-up
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, ports: [{name: sql, containerPort: 5432}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, ports: [{name: pool, containerPort: 5432}, {name: sql, containerPort: 6432}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, ports: [{name: sql, containerPort: 6432}, {name: pool, containerPort: 5432}]}]}}}}

- name: unnamed-port-twice
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, image: db}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]}]}}}}
  expected:
    error: duplicate

- name: mount-of-another-volume-is-replaced-whole
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, volumeMounts: [{name: a, mountPath: /a, subPath: x, readOnly: true}, {name: b, mountPath: /b, readOnly: true}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, volumeMounts: [{name: c, mountPath: /a}, {mountPath: /b, subPath: z, readOnly: false}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, volumeMounts: [{name: c, mountPath: /a}, {name: b, mountPath: /b, subPath: z, readOnly: true}]}]}}}}

- name: mount-path-twice
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, image: db}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}]}]}}}}
  expected:
    error: duplicate

- name: devices-by-name
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, volumeDevices: [{name: a, devicePath: /dev/a}]}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, volumeDevices: [{name: b, devicePath: /dev/a}, {name: a, devicePath: /dev/z}]}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, volumeDevices: [{name: a, devicePath: /dev/z}, {name: b, devicePath: /dev/a}]}]}}}}

- name: empty-limits-clear
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, resources: {limits: {cpu: "1"}, requests: {cpu: "1"}}}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, resources: {limits: {}}}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, resources: {requests: {cpu: "1"}}}]}}}}

- name: handler-of-the-same-kind-is-replaced-whole
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, startupProbe: {httpGet: {path: /a, port: 80, scheme: HTTPS}, periodSeconds: 2}, livenessProbe: {exec: {command: [ok]}}}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, startupProbe: {httpGet: {port: 81}}, livenessProbe: {grpc: {port: 90}}}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, startupProbe: {httpGet: {port: 81}, periodSeconds: 2}, livenessProbe: {grpc: {port: 90}}}]}}}}

- name: lifecycle-hooks-each-whole
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, lifecycle: {postStart: {exec: {command: [up]}}, preStop: {exec: {command: [down]}}}}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, lifecycle: {preStop: {sleep: {seconds: 5}}}}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, lifecycle: {postStart: {exec: {command: [up]}}, preStop: {sleep: {seconds: 5}}}}]}}}}

- name: capabilities-are-replaced-whole
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db, securityContext: {runAsUser: 7, capabilities: {drop: [ALL]}}}]}}}}
    override: {spec: {template: {spec: {containers: [{name: db, securityContext: {capabilities: {add: [NET_ADMIN]}}}]}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db, securityContext: {runAsUser: 7, capabilities: {add: [NET_ADMIN]}}}]}}}}

- name: init-and-ephemeral-containers-follow-the-same-rules
  inputs:
    base: {spec: {template: {spec: {initContainers: [{name: side, env: [{name: A}]}], ephemeralContainers: [{name: debug, image: sh, env: [{name: A}]}]}}}}
    override: {spec: {template: {spec: {initContainers: [{name: side, restartPolicy: Always, env: [{name: B}]}], ephemeralContainers: [{name: debug, targetContainerName: db, env: [{name: B}]}]}}}}
  expected:
    result: {spec: {template: {spec: {initContainers: [{name: side, restartPolicy: Always, env: [{name: A}, {name: B}]}], ephemeralContainers: [{name: debug, image: sh, targetContainerName: db, env: [{name: A}, {name: B}]}]}}}}
