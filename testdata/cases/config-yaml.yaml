# Edits to yaml and json files keep every byte that they do not concern. The format is that of config-merge.yaml.
cases:
- name: yaml-commented-out-section-deletes-nothing
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "security:\n  authorization: enabled\nnet:\n  port: 1\n"}
    overlay: {f: "security:\n#  keyFile: /k\nnet:\n  port: 2\n"}
  expected:
    files: {f: "security:\n  authorization: enabled\nnet:\n  port: 2\n"}

- name: yaml-empty-sections-set-nothing
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1\nb: [1]\nc: {d: 1}\n"}
    overlay: {f: "a:\n  x:\n    y:\nb: {}\nc: {d: }\nnew:\nnewer:\n  x:\n"}
  expected:
    files: {f: "a: 1\nb: [1]\nc: {d: 1}\n"}

- name: yaml-empty-map-is-added-where-the-base-has-nothing
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "processors:\n  filter: 1\n"}
    overlay: {f: "processors:\n  batch: {}\n"}
  expected:
    files: {f: "processors:\n  filter: 1\n  batch: {}\n"}

- name: yaml-empty-sections-add-nothing
  inputs:
    constraint: {format: yaml}
    policy: add
    base: {f: "a: 1\nb: [1]\nc: {d: 1}\n"}
    overlay: {f: "new:\nc:\n  x:\ne:\n  f:\n  g: 1\n"}
  expected:
    files: {f: "a: 1\nb: [1]\nc: {d: 1}\ne:\n  g: 1\n"}

- name: yaml-explicit-null-deletes
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1\nb: 2\nc: 3\nd: 4\n"}
    overlay: {f: "a: null\nb: ~\nc:\n"}
  expected:
    files: {f: "c: 3\nd: 4\n"}

- name: yaml-key-without-a-value-in-a-list-stays
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "l: []\n"}
    overlay: {f: "l:\n- a:\n  b: {}\n"}
  expected:
    files: {f: "l:\n- a:\n  b: {}\n"}

- name: yaml-layout-survives
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "%YAML 1.1\n--- # start\n\né:\n     ü:   1   # one\n\n     l:\n     - 'x'\n\n# end\n...\n"}
    overlay: {f: "é: {ü: 0x2, k: v}"}
  expected:
    files: {f: "%YAML 1.1\n--- # start\n\né:\n     ü:   0x2   # one\n\n     l:\n     - 'x'\n     k: v\n\n# end\n...\n"}

- name: yaml-new-levels-take-the-files-step
  inputs:
    constraint: {format: yaml}
    base: {f: "a:\n    b: 1\n    # c: 2\n\n# end\n"}
    updates: {f: {"d.e": "x"}}
  expected:
    files: {f: "a:\n    b: 1\n    # c: 2\nd:\n    e: x\n\n# end\n"}

- name: yaml-new-key-brings-its-comments
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a:\n    b: 1\n"}
    overlay: {f: "a:\n  # why\n  c: 2 # two\n"}
  expected:
    files: {f: "a:\n    b: 1\n    # why\n    c: 2 # two\n"}

- name: yaml-list-keeps-its-column
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: # c\n- 1\n- 2\nb: 1\n"}
    overlay: {f: "a:\n    - k: 3\n      m: 4\n"}
  expected:
    files: {f: "a: # c\n- k: 3\n  m: 4\nb: 1\n"}

- name: yaml-kind-changes-keep-the-comment
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1 # one\nb: # two\n  c: 1\nd: | # three\n  x\n"}
    overlay: {f: "a:\n  x: 1\nb: 2\nd: 3\n"}
  expected:
    files: {f: "a: # one\n  x: 1\nb: 2 # two\nd: 3 # three\n"}

- name: yaml-last-key-leaves-a-map
  inputs:
    constraint: {format: yaml}
    base: {f: "a: # c\n  b: 1\nd: {e: 1}\n"}
    updates: {f: {"a.b": null, "d.e": null}}
  expected:
    files: {f: "a: {} # c\nd: {}\n"}

- name: yaml-last-key-of-the-root
  inputs:
    constraint: {format: yaml}
    base: {f: "# c\na: 1\n"}
    updates: {f: {"a": null}}
  expected:
    files: {f: "# c\n{}\n"}

- name: yaml-empty-document
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "---\n# c\n...\n"}
    overlay: {f: "a: 1"}
  expected:
    files: {f: "---\n# c\na: 1\n...\n"}

- name: yaml-keep-scalar-before-the-last-comment
  inputs:
    constraint: {format: yaml}
    base: {f: "count: 1\nbanner: |+\n  hi\n\n# end\n"}
    updates: {f: {"count": "2"}}
  expected:
    files: {f: "count: 2\nbanner: |+\n  hi\n\n# end\n"}

- name: yaml-new-key-after-a-keep-scalar
  inputs:
    constraint: {format: yaml}
    base: {f: "a: |+\n  hi\n\n# end\n"}
    updates: {f: {"b": "x"}}
  expected:
    files: {f: "a: |+\n  hi\n\n# end\nb: x\n"}

- name: yaml-deletion-after-a-keep-scalar
  inputs:
    constraint: {format: yaml}
    base: {f: "a: |+\n  hi\nb: 1\n\nc: 1\n"}
    updates: {f: {"b": null}}
  expected:
    files: {f: "a: |+\n  hi\nc: 1\n"}

- name: yaml-block-scalar-takes-in-no-comment
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1\n  # old\nb: 1\n"}
    overlay: {f: "a: |\n  hi\n"}
  expected:
    files: {f: "a: |\n  hi\n# old\nb: 1\n"}

- name: yaml-block-scalar-without-a-final-newline
  inputs:
    constraint: {format: yaml}
    base: {f: "a: |\n  hi"}
    updates: {f: {"b": "x"}}
  expected:
    files: {f: "a: |-\n  hi\nb: x"}

- name: yaml-block-scalar-needs-a-final-newline
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1"}
    overlay: {f: "a: |\n  hi\n"}
  expected:
    files: {f: "a: |\n  hi\n"}

- name: yaml-indentation-indicator-moves
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a:\n    b: 1\n"}
    overlay: {f: "a:\n b: |2\n     x\n   y\n"}
  expected:
    files: {f: "a:\n    b: |2\n        x\n      y\n"}

- name: yaml-tab-on-an-empty-line
  inputs:
    constraint: {format: yaml}
    base: {f: "a: x\n \t\nb: 1\n"}
    updates: {f: {"a": "on"}}
  expected:
    files: {f: "a: \"on\"\n\nb: 1\n"}

- name: yaml-flow-maps-are-edited-in-place
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: { b: 1,  c: [1,2], d: 3 }\ne: {\n  f: 1, # one\n  g: 2\n}\n"}
    overlay: {f: "a: {b: 5, d: null}\ne: {h: 3}\n"}
  expected:
    files: {f: "a: { b: 5,  c: [1,2] }\ne: {\n  f: 1, # one\n  g: 2,\n  h: 3\n}\n"}

- name: yaml-block-values-inside-a-flow-map
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: {b: 1}\n"}
    overlay: {f: "a:\n  b: x, y\n  c:\n  - |\n    z\n  - k:\n"}
  expected:
    files: {f: "a: {b: \"x, y\", c: [\"z\\n\", {k: null}]}\n"}

- name: yaml-explicit-keys
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "? a\n: 1\n? b\nc: {d}\n"}
    overlay: {f: "a: 2\nb: 3\nc: {d: 4}\n"}
  expected:
    files: {f: "? a\n: 2\n? b\n: 3\nc: {d: 4}\n"}

- name: yaml-alias-of-a-changed-anchor
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: &x 1\nb: *x # c\n*x : 3\n"}
    overlay: {f: "a: 2\n"}
  expected:
    files: {f: "a: &x 2\nb: 1 # c\n1 : 3\n"}

- name: yaml-overlay-anchor-hides-none-of-the-bases
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: &x 1\nb: 2\nc: *x\n"}
    overlay: {f: "b: &x 5\nd: *x\ne: &y 6\nf: *y\n"}
  expected:
    files: {f: "a: &x 1\nb: 5\nc: *x\nd: 5\ne: &y 6\nf: *y\n"}

- name: yaml-tag-handle-of-the-overlay
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1\n"}
    overlay: {f: "%TAG !e! tag:example.com,2000:\n---\na: !e!t x\n"}
  expected:
    files: {f: "a: !<tag:example.com,2000:t> x\n"}

- name: yaml-updates-are-quoted-for-yaml-1-1
  inputs:
    constraint: {format: yaml}
    base: {f: "q: 'x'\n"}
    updates: {f: {"q": "it's", "a": "on", "b": "0755", "c": "1:30", "d": "10Gi", "e": "10.0.0.1", "no": "x"}}
  expected:
    files: {f: "q: 'it''s'\na: \"on\"\nb: \"0755\"\nc: \"1:30\"\nd: 10Gi\ne: 10.0.0.1\n\"no\": x\n"}

- name: yaml-mixed-endings
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "\ufeffa: 1\r\nb: 2\nc: 3\r\nd: 4"}
    overlay: {f: "b: 5\nc: null\ne: 6\n"}
  expected:
    files: {f: "\ufeffa: 1\r\nb: 5\nd: 4\r\ne: 6"}

- name: json-layout-survives
  inputs:
    constraint: {format: json}
    policy: patch
    base: {f: "{\n  \"a\" : [1,2,  3],\n\n  \"\\u0062\": {\"c\": 1E3, \"d\": \"\\/\"}\n}\n\n"}
    overlay: {f: "{\"b\":{\"c\":2.50,\"e\":[4,5]}}"}
  expected:
    files: {f: "{\n  \"a\" : [1,2,  3],\n\n  \"\\u0062\": {\"c\": 2.50, \"d\": \"\\/\", \"e\": [4,5]}\n}\n\n"}

- name: json-deletions
  inputs:
    constraint: {format: json}
    base: {f: "{\n  \"a\": 1,\n  \"b\": { \"c\": 1, \"d\": 2 },\n  \"e\": {\n    \"f\": 1\n  },\n  \"g\": 1\n}"}
    updates: {f: {"a": null, "b.d": null, "e.f": null, "g": null}}
  expected:
    files: {f: "{\n  \"b\": { \"c\": 1 },\n  \"e\": {}\n}"}

- name: json-new-levels-are-indented
  inputs:
    constraint: {format: json}
    base: {f: "{\n\t\"a\": {}\n}\n"}
    updates: {f: {"a.b": "x", "c.d": "y"}}
  expected:
    files: {f: "{\n\t\"a\": {\n\t\t\"b\": \"x\"\n\t},\n\t\"c\": {\n\t\t\"d\": \"y\"\n\t}\n}\n"}

- name: json-one-line-stays-one
  inputs:
    constraint: {format: json}
    policy: patch
    base: {f: "{\"a\": 1}"}
    overlay: {f: "{\n \"b\": {\n  \"c\": [\n   1,\n   2\n  ]\n }\n}\n"}
  expected:
    files: {f: "{\"a\": 1, \"b\": {\"c\": [1, 2]}}"}

- name: json-mixed-endings
  inputs:
    constraint: {format: json}
    policy: patch
    base: {f: "{\r\n \"a\": 1,\n \"b\": 2\r\n}\n"}
    overlay: {f: "{\"a\": 3}"}
  expected:
    files: {f: "{\r\n \"a\": 3,\n \"b\": 2\r\n}\n"}

- name: yaml-name-is-found-under-a-shorter-key
  inputs:
    constraint: {format: yaml}
    base: {f: "xpack.security:\n  audit: x\nxpack:\n  security:\n    enabled: true\n"}
    updates: {f: {"xpack.security.enabled": "false"}}
  expected:
    files: {f: "xpack.security:\n  audit: x\nxpack:\n  security:\n    enabled: false\n"}

- name: yaml-dotted-key-keeps-its-value-beside-a-longer-one
  inputs:
    constraint: {format: yaml}
    base: {f: "logger.org: INFO\n"}
    updates: {f: {"logger.org.example": "DEBUG"}}
  expected:
    files: {f: "logger.org: INFO\nlogger.org.example: DEBUG\n"}
