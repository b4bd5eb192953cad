# What a change needs: nothing, a reload or a restart. The format is that of config-merge.yaml.
cases:
- name: first-creation
  inputs:
    constraint: {format: ini, immutable: [a]}
    base: {f: "a=1\n"}
  expected:
    files: {f: "a=1\n"}
    action: none

- name: immutable-added
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: ""}
    base: {f: "a=1\n"}
  expected:
    error: immutable

- name: immutable-removed
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: "a=1\n"}
    base: {f: ""}
  expected:
    error: immutable

- name: immutable-in-a-removed-file
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: "", g: "a=1\n"}
    base: {f: ""}
  expected:
    error: immutable

- name: immutable-in-an-added-file
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: ""}
    base: {f: "", g: "a=1\n"}
  expected:
    error: immutable

- name: immutable-names-fold
  inputs:
    constraint: {format: ini, immutable: [a_b], section: s}
    previous: {f: "[s]\na-b=1\n"}
    base: {f: "[s]\na-b=2\n"}
  expected:
    error: immutable

- name: immutable-in-another-section
  inputs:
    constraint: {format: ini, immutable: [t.a], section: s}
    previous: {f: "[t]\na=1\n"}
    base: {f: "[t]\na=2\n"}
  expected:
    error: immutable

- name: bare-name-is-of-the-section
  inputs:
    constraint: {format: ini, immutable: [a], section: s}
    previous: {f: "[t]\na=1\n"}
    base: {f: "[t]\na=2\n"}
  expected:
    files: {f: "[t]\na=2\n"}
    action: restart

- name: immutable-requoted
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: "a=x\n"}
    base: {f: "a = \"x\"\n"}
  expected:
    files: {f: "a = \"x\"\n"}
    action: none

- name: immutable-parent-replaced
  inputs:
    constraint: {format: yaml, immutable: [a.b]}
    previous: {f: "a: {b: 1}\n"}
    base: {f: "a: 1\n"}
  expected:
    error: immutable

- name: immutable-map
  inputs:
    constraint: {format: yaml, immutable: [a]}
    previous: {f: "a: {b: 1}\n"}
    base: {f: "a: {b: 2}\n"}
  expected:
    error: immutable

- name: flat-names-have-no-parents
  inputs:
    constraint: {format: properties, immutable: [a]}
    previous: {f: "a.b=1\n"}
    base: {f: "a.b=2\n"}
  expected:
    files: {f: "a.b=2\n"}
    action: restart

- name: file-added
  inputs:
    constraint: {format: ini, dynamic: [a]}
    previous: {f: ""}
    base: {f: "", g: ""}
  expected:
    files: {f: "", g: ""}
    action: restart

- name: file-removed
  inputs:
    constraint: {format: ini, dynamic: [a]}
    previous: {f: "", g: ""}
    base: {f: ""}
  expected:
    files: {f: ""}
    action: restart

- name: opaque-file-differs
  inputs:
    constraint: {format: ini, keys: [g], dynamic: [a]}
    previous: {f: "# a\n"}
    base: {f: "# b\n"}
  expected:
    files: {f: "# b\n"}
    action: restart

- name: ini-looks-alone
  inputs:
    constraint: {format: ini}
    previous: {f: "a=1\nb-c=x\n"}
    base: {f: "# c\nb_c = 'x' ; c\na=1"}
  expected:
    files: {f: "# c\nb_c = 'x' ; c\na=1"}
    action: none

- name: properties-looks-alone
  inputs:
    constraint: {format: properties}
    previous: {f: "a=xy\n"}
    base: {f: "a : x\\\n  y\n"}
  expected:
    files: {f: "a : x\\\n  y\n"}
    action: none

- name: dotenv-looks-alone
  inputs:
    constraint: {format: dotenv}
    previous: {f: "A=1\n"}
    base: {f: "export A=\"1\"\n"}
  expected:
    files: {f: "export A=\"1\"\n"}
    action: none

- name: redis-looks-alone
  inputs:
    constraint: {format: redis}
    previous: {f: "save 1 2\n"}
    base: {f: "SAVE  \"1\" 2\n"}
  expected:
    files: {f: "SAVE  \"1\" 2\n"}
    action: none

- name: yaml-looks-alone
  inputs:
    constraint: {format: yaml}
    previous: {f: "a: x\nb: [1]\n"}
    base: {f: "b:\n- 1\na: 'x' # c\n"}
  expected:
    files: {f: "b:\n- 1\na: 'x' # c\n"}
    action: none

- name: json-looks-alone
  inputs:
    constraint: {format: json}
    previous: {f: "{\"a\":\"x\",\"b\":1}"}
    base: {f: "{ \"b\": 1, \"a\": \"\\u0078\" }"}
  expected:
    files: {f: "{ \"b\": 1, \"a\": \"\\u0078\" }"}
    action: none

- name: toml-looks-alone
  inputs:
    constraint: {format: toml}
    previous: {f: "a.b = 'x'\n"}
    base: {f: "[a]\nb = \"x\"\n"}
  expected:
    files: {f: "[a]\nb = \"x\"\n"}
    action: none

- name: hcl-looks-alone
  inputs:
    constraint: {format: hcl}
    previous: {f: "a = x+1\n"}
    base: {f: "a   = x + 1 # c\n"}
  expected:
    files: {f: "a   = x + 1 # c\n"}
    action: none

- name: xml-looks-alone
  inputs:
    constraint: {format: xml}
    previous: {f: "<a x=\"1\"><b/></a>"}
    base: {f: "<a x='1'>\n <b></b><!-- c -->\n</a>"}
  expected:
    files: {f: "<a x='1'>\n <b></b><!-- c -->\n</a>"}
    action: none

- name: valueless-differs-from-empty
  inputs:
    constraint: {format: ini}
    previous: {f: "a\n"}
    base: {f: "a=\n"}
  expected:
    files: {f: "a=\n"}
    action: restart

- name: type-differs
  inputs:
    constraint: {format: yaml}
    previous: {f: "a: 1\n"}
    base: {f: "a: \"1\"\n"}
  expected:
    files: {f: "a: \"1\"\n"}
    action: restart

- name: last-digit-differs
  inputs:
    constraint: {format: json}
    previous: {f: "{\"a\":9007199254740992}"}
    base: {f: "{\"a\":9007199254740993}"}
  expected:
    files: {f: "{\"a\":9007199254740993}"}
    action: restart

- name: static-wins
  inputs:
    constraint: {format: ini, static: [a], dynamic: [a, b]}
    previous: {f: "a=1\nb=1\n"}
    base: {f: "a=2\nb=2\n"}
  expected:
    files: {f: "a=2\nb=2\n"}
    action: restart

- name: all-dynamic
  inputs:
    constraint: {format: ini, dynamic: [a, b]}
    previous: {f: "a=1\nb=1\n"}
    base: {f: "a=2\nb=2\n"}
  expected:
    files: {f: "a=2\nb=2\n"}
    action: reload

- name: partly-dynamic
  inputs:
    constraint: {format: ini, static: [c], dynamic: [a]}
    previous: {f: "a=1\nb=1\n"}
    base: {f: "a=2\nb=2\n"}
  expected:
    files: {f: "a=2\nb=2\n"}
    action: restart

- name: only-static-given
  inputs:
    constraint: {format: ini, static: [c]}
    previous: {f: "a=1\nb=1\n"}
    base: {f: "a=2\nb=2\n"}
  expected:
    files: {f: "a=2\nb=2\n"}
    action: reload

- name: no-lists
  inputs:
    constraint: {format: ini}
    previous: {f: "a=1\nb=1\n"}
    base: {f: "a=2\nb=2\n"}
  expected:
    files: {f: "a=2\nb=2\n"}
    action: restart

- name: removal-is-a-change
  inputs:
    constraint: {format: redis, dynamic: [MAXMEMORY]}
    previous: {f: "MaxMemory 1\n"}
    base: {f: ""}
  expected:
    files: {f: ""}
    action: reload

- name: redis-directive-covers-its-names
  inputs:
    constraint: {format: redis, dynamic: [user]}
    previous: {f: "user a on\n"}
    base: {f: "user a off\n"}
  expected:
    files: {f: "user a off\n"}
    action: reload

- name: nested-dynamic
  inputs:
    constraint: {format: yaml, dynamic: [a.b, c.d]}
    previous: {f: "a: {}\n"}
    base: {f: "a: {b: 1}\nc: {d: 1}\n"}
  expected:
    files: {f: "a: {b: 1}\nc: {d: 1}\n"}
    action: reload

- name: hcl-dynamic
  inputs:
    constraint: {format: hcl, dynamic: [s.a.p]}
    previous: {f: "s \"a\" { p = 1 }\n"}
    base: {f: "s \"a\" { p = 2 }\n"}
  expected:
    files: {f: "s \"a\" { p = 2 }\n"}
    action: reload

- name: xml-dynamic
  inputs:
    constraint: {format: xml, dynamic: [c.a, c.b]}
    previous: {f: "<c><a>1</a></c>"}
    base: {f: "<c><a>2</a><b>1</b></c>"}
  expected:
    files: {f: "<c><a>2</a><b>1</b></c>"}
    action: reload

- name: include-added
  inputs:
    constraint: {format: ini, dynamic: [a]}
    previous: {f: "a=1\n"}
    base: {f: "a=1\n!include /x\n"}
  expected:
    files: {f: "a=1\n!include /x\n"}
    action: restart

- name: broken-live-data-is-repaired
  inputs:
    constraint: {format: ini, dynamic: [a]}
    previous: {f: "[a\n"}
    base: {f: "a=1\n"}
  expected:
    files: {f: "a=1\n"}
    action: restart

- name: broken-live-data-hides-an-immutable
  inputs:
    constraint: {format: ini, immutable: [a]}
    previous: {f: "[a\n"}
    base: {f: "a=1\n"}
  expected:
    error: parse
