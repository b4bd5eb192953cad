# Names with quoted segments, and TOML's inline tables. The format is that of config-merge.yaml.
cases:
- name: toml-quoted-segment-makes-one-key
  inputs:
    constraint: {format: toml}
    base: {f: "version = 2\n"}
    updates: {f: {'plugins."io.example.cri".image': "x"}}
  expected:
    files:
      f: |
        version = 2

        [plugins."io.example.cri"]
        image = "x"

- name: toml-every-way-to-quote
  inputs:
    constraint: {format: toml}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    updates: {f: {"plugins.'io.cri'.a": "2", 'plugins . "io\u002ecri" . b': "3", "plugins.io.cri.c": "4", '"plugins"."io.cri"."d"': null}}
  expected:
    files:
      f: |
        [plugins."io.cri"]
        a = 2
        b = 3
        c = 4

- name: toml-quotes-do-not-reach-nested-keys
  inputs:
    constraint: {format: toml}
    base: {f: "a.b = 1\n"}
    updates: {f: {'"a.b"': "x"}}
  expected:
    parsed: {f: {a: {b: 1}, "a.b": "x"}}

- name: toml-key-with-quotes-of-its-own-wins
  inputs:
    constraint: {format: toml}
    base: {f: "'\"a\"' = 1\na = 1\n"}
    updates: {f: {'"a"': "2"}}
  expected:
    parsed: {f: {"\"a\"": 2, a: 1}}

- name: toml-empty-key
  inputs:
    constraint: {format: toml}
    base: {f: ""}
    updates: {f: {'a.""': "x"}}
  expected:
    parsed: {f: {a: {"": "x"}}}

- name: toml-removal-with-an-unclosed-quote
  inputs:
    constraint: {format: toml}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    updates: {f: {'plugins."io.cri.a': null}}
  expected:
    error: constraint

- name: toml-removal-with-an-unopened-quote
  inputs:
    constraint: {format: toml}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    updates: {f: {'plugins.io.cri".a': null}}
  expected:
    error: constraint

- name: toml-removal-with-text-after-a-quote
  inputs:
    constraint: {format: toml}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    updates: {f: {'"plugins"x': null}}
  expected:
    error: constraint

- name: toml-removal-with-an-empty-part
  inputs:
    constraint: {format: toml}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    updates: {f: {"plugins..a": null}}
  expected:
    error: constraint

- name: toml-removal-inside-an-array-of-tables
  inputs:
    constraint: {format: toml}
    base: {f: "[[s]]\nn = 1\n"}
    updates: {f: {"s.n": null}}
  expected:
    error: constraint

- name: toml-removal-by-position
  inputs:
    constraint: {format: toml}
    base: {f: "s = [1]\n"}
    updates: {f: {"s[0]": null}}
  expected:
    error: constraint

- name: toml-quoted-name-in-a-list
  inputs:
    constraint: {format: toml, immutable: ["plugins.\"io.cri\".a"]}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
    previous:
      f: |
        [plugins."io.cri"]
        a = 0
        b = 1
        c = 1
        d = 1
  expected:
    error: immutable

- name: toml-quoted-name-in-a-schema
  inputs:
    constraint: {format: toml, schema: {properties: {"plugins.\"io.cri\".a": {type: "integer", maximum: 0}}}}
    base:
      f: |
        [plugins."io.cri"]
        a = 1
        b = 1
        c = 1
        d = 1
  expected:
    error: schema

- name: toml-inline-table-keeps-its-bytes
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "t = {a=1,   b.c='x', d = {e=1}}\n"}
    overlay:
      f: |
        [t]
        a = 2
        d.e = 3
        b.c = 'y'
  expected:
    files: {f: "t = {a=2,   b.c='y', d = {e=3}}\n"}

- name: toml-inline-table-gains-and-loses
  inputs:
    constraint: {format: toml}
    base: {f: "t = {a=1, b=2}\n"}
    updates: {f: {"t.a": null, "t.c": "x"}}
  expected:
    files: {f: "t = {b=2, c = \"x\"}\n"}

- name: yaml-quoted-segment
  inputs:
    constraint: {format: yaml}
    base: {f: "labels: {}\n"}
    updates: {f: {'labels."app.example/name"': "x"}}
  expected:
    parsed: {f: {labels: {"app.example/name": "x"}}}

- name: yaml-removal-inside-a-list
  inputs:
    constraint: {format: yaml}
    base: {f: "a:\n- b: 1\n"}
    updates: {f: {"a.0.b": null}}
  expected:
    error: constraint

- name: json-quoted-segment
  inputs:
    constraint: {format: json}
    base: {f: "{}"}
    updates: {f: {"a.'b.c'": "x"}}
  expected:
    parsed: {f: {a: {"b.c": "x"}}}

- name: toml-inline-table-keeps-its-lines
  inputs:
    constraint: {format: toml}
    base: {f: "t = {\n  a = 1, # one\n  b.x = 2,\n  b.y = 3,\n}\n"}
    updates: {f: {"t.b.x": null, "t.b.z": "v"}}
  expected:
    files: {f: "t = {\n  a = 1, # one\n  b.y = 3,\n  b.z = \"v\",\n}\n"}

- name: toml-mixed-endings
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "a = 1\r\nb = 2\nc = 3\n"}
    overlay: {f: "b = 5\nd = 6\n"}
  expected:
    files: {f: "a = 1\r\nb = 5\nc = 3\nd = 6\r\n"}

- name: toml-gains-no-final-newline
  inputs:
    constraint: {format: toml}
    base: {f: "a = 1\nb = 2"}
    updates: {f: {"b": "3"}}
  expected:
    files: {f: "a = 1\nb = 3"}
