# Edits to yaml, json, toml, hcl and xml files. The format is that of config-merge.yaml.
cases:
- name: yaml-spelling-survives
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: \"10\"\nb: 0755\nc: \"on\"\nd: 1\n"}
    overlay: {f: "d: 0644\ne: on\nf: '1'\ng: 123456789012345678901234567890\n"}
  expected:
    files: {f: "a: \"10\"\nb: 0755\nc: \"on\"\nd: 0644\ne: on\nf: '1'\ng: 123456789012345678901234567890\n"}

- name: yaml-dotted-key-is-one-key
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a:\n  b: 1\n"}
    overlay: {f: "a.b: 2\n"}
  expected:
    parsed: {f: {a: {b: 1}, a.b: 2}}

- name: yaml-kind-changes
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: 1\nb: {c: 1}\nc: [1]\n"}
    overlay: {f: "a: {x: 1, z: null}\nb: [null]\nc: 2\n"}
  expected:
    parsed: {f: {a: {x: 1}, b: [null], c: 2}}

- name: yaml-comments-survive
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "# top\na: 1 # one\n# about b\nb: 2\nc: 3 # three\n# end\n"}
    overlay: {f: "a: 5\nb: null\nc:\n  x: 1\n# about d\nd: 4\n"}
  expected:
    parsed: {f: {a: 5, c: {x: 1}, d: 4}}
    contains: {f: ["# top", "a: 5 # one", "# about b", "# three", "# end", "# about d"]}

- name: yaml-comments-alone
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "# nothing yet\n"}
    overlay: {f: "a: 1\n"}
  expected:
    files: {f: "# nothing yet\na: 1\n"}

- name: yaml-unchanged-keeps-bytes
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a:    x\n\nb:\n      - 1\n"}
    overlay: {f: "a: \"x\"\nb: [1]\nc: null\n"}
  expected:
    files: {f: "a:    x\n\nb:\n      - 1\n"}

- name: yaml-add
  inputs:
    constraint: {format: yaml}
    policy: add
    base: {f: "a: null\nb: ''\nc: {d: 1}\n"}
    overlay: {f: "a: {x: 1}\nb: 1\nc: {d: null, e: 2}\nf: null\n"}
  expected:
    parsed: {f: {a: null, b: "", c: {d: 1, e: 2}}}

- name: yaml-aliases-keep-their-values
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: &x {k: 1}\nb: *x\nc: {<<: *x, m: 1}\n"}
    overlay: {f: "a: {k: 2}\nc: {m: 2}\n"}
  expected:
    parsed: {f: {a: {k: 2}, b: {k: 1}, c: {k: 1, m: 2}}}

- name: yaml-untouched-aliases-stay
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: &x\n  k: 1\nb:\n  <<: *x\n"}
    overlay: {f: "b: {m: 2}\n"}
  expected:
    files: {f: "a: &x\n  k: 1\nb:\n  <<: *x\n  m: 2\n"}

- name: yaml-delete-a-merged-key
  inputs:
    constraint: {format: yaml}
    policy: patch
    base: {f: "a: &x {k: 1, m: 1}\nb: {<<: *x}\n"}
    overlay: {f: "b: {k: null}\n"}
  expected:
    parsed: {f: {a: {k: 1, m: 1}, b: {m: 1}}}

- name: yaml-several-documents
  inputs:
    constraint: {format: yaml}
    base: {f: "a: 1\n---\nb: 1\n"}
  expected:
    error: parse

- name: yaml-duplicate-keys
  inputs:
    constraint: {format: yaml}
    base: {f: "a:\n  b: 1\n  b: 2\n"}
  expected:
    error: parse

- name: yaml-root-list
  inputs:
    constraint: {format: yaml}
    base: {f: "- 1\n"}
  expected:
    error: parse

- name: yaml-root-scalar
  inputs:
    constraint: {format: yaml}
    base: {f: "x\n"}
  expected:
    error: parse

- name: yaml-alias-to-itself
  inputs:
    constraint: {format: yaml}
    base: {f: "a: &x [*x]\n"}
  expected:
    error: parse

- name: yaml-update-types
  inputs:
    constraint: {format: yaml, schema: {type: object, properties: {typed: {type: integer}}}}
    base: {f: "i: 1\nb: true\ns: \"1\"\nf: 0.5\nl: [1]\n"}
    updates: {f: {i: "9007199254740993", b: "off", s: "2", f: "1.5", l: "[2, 3]", new: "3", typed: "4", deep.er: "true"}}
  expected:
    parsed: {f: {i: 9007199254740993, b: false, s: "2", f: 1.5, l: [2, 3], new: "3", typed: 4, deep: {er: "true"}}}

- name: yaml-update-of-the-wrong-type
  inputs:
    constraint: {format: yaml, schema: {type: object, properties: {i: {type: integer}}}}
    base: {f: "i: 1\nb: true\ns: \"1\"\nf: 0.5\nl: [1]\n"}
    updates: {f: {i: x}}
  expected:
    error: schema

- name: json-update-types
  inputs:
    constraint: {format: json, schema: {type: object, properties: {typed: {type: integer}}}}
    base: {f: "{\"i\":1,\"b\":true,\"s\":\"1\",\"f\":0.5,\"l\":[1]}"}
    updates: {f: {i: "9007199254740993", b: "off", s: "2", f: "1.5", l: "[2, 3]", new: "3", typed: "4", deep.er: "true"}}
  expected:
    parsed: {f: {i: 9007199254740993, b: false, s: "2", f: 1.5, l: [2, 3], new: "3", typed: 4, deep: {er: "true"}}}

- name: json-update-of-the-wrong-type
  inputs:
    constraint: {format: json, schema: {type: object, properties: {i: {type: integer}}}}
    base: {f: "{\"i\":1,\"b\":true,\"s\":\"1\",\"f\":0.5,\"l\":[1]}"}
    updates: {f: {i: x}}
  expected:
    error: schema

- name: toml-update-types
  inputs:
    constraint: {format: toml, schema: {type: object, properties: {typed: {type: integer}}}}
    base: {f: "i = 1\nb = true\ns = \"1\"\nf = 0.5\nl = [1]\n"}
    updates: {f: {i: "9007199254740993", b: "off", s: "2", f: "1.5", l: "[2, 3]", new: "3", typed: "4", deep.er: "true"}}
  expected:
    parsed: {f: {i: 9007199254740993, b: false, s: "2", f: 1.5, l: [2, 3], new: "3", typed: 4, deep: {er: "true"}}}

- name: toml-update-of-the-wrong-type
  inputs:
    constraint: {format: toml, schema: {type: object, properties: {i: {type: integer}}}}
    base: {f: "i = 1\nb = true\ns = \"1\"\nf = 0.5\nl = [1]\n"}
    updates: {f: {i: x}}
  expected:
    error: schema

- name: update-schema-type-wins
  inputs:
    constraint: {format: yaml, schema: {type: object, properties: {a: {type: string}}}}
    base: {f: "a: 1\n"}
    updates: {f: {a: "2"}}
  expected:
    files: {f: "a: \"2\"\n"}

- name: update-string-stays-a-string
  inputs:
    constraint: {format: yaml}
    base: {f: "a: x\n"}
    updates: {f: {a: "on"}}
  expected:
    files: {f: "a: \"on\"\n"}

- name: update-follows-the-longest-key
  inputs:
    constraint: {format: yaml}
    base: {f: "a: {b: {c: 1}}\na.b: {c: 1, d.e: 1}\n"}
    updates: {f: {a.b.c: "2", a.b.d.e: null, a.x: z}}
  expected:
    parsed: {f: {a: {b: {c: 1}, x: z}, a.b: {c: 2}}}

- name: update-with-a-flow-list
  inputs:
    constraint: {format: yaml}
    base: {f: "a: [1]\n"}
    updates: {f: {a: "[b, 2]"}}
  expected:
    parsed: {f: {a: [b, 2]}}

- name: update-inside-a-list
  inputs:
    constraint: {format: yaml}
    base: {f: "a: [1]\n"}
    updates: {f: {a.0: "2"}}
  expected:
    error: constraint

- name: json-null-deletes
  inputs:
    constraint: {format: json}
    policy: patch
    base: {f: "{\"a\":1,\"B\":{\"c\":1.10,\"d\":\"\\u00e9<\"}}"}
    overlay: {f: "{\"a\":null,\"B\":{\"e\":[]}}"}
  expected:
    files: {f: "{\"B\":{\"c\":1.10,\"d\":\"\\u00e9<\",\"e\":[]}}"}

- name: json-keeps-its-indentation
  inputs:
    constraint: {format: json}
    policy: patch
    base: {f: "{\n\t\"a\": 1\n}\n"}
    overlay: {f: "{\"b\":2}"}
  expected:
    files: {f: "{\n\t\"a\": 1,\n\t\"b\": 2\n}\n"}

- name: json-comment
  inputs:
    constraint: {format: json}
    base: {f: "{\"a\":1} // c"}
  expected:
    error: parse

- name: json-root-list
  inputs:
    constraint: {format: json}
    base: {f: "[]"}
  expected:
    error: parse

- name: json-duplicate-keys
  inputs:
    constraint: {format: json}
    base: {f: "{\"a\":1,\"a\":2}"}
  expected:
    error: parse

- name: json-two-values
  inputs:
    constraint: {format: json}
    base: {f: "{}{}"}
  expected:
    error: parse

- name: toml-dotted-keys
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "a.b = 1 # c\nz = 1\n"}
    overlay: {f: "\"a.b\" = 2\n[a]\nb = 3\nc = 4\n"}
  expected:
    files: {f: "a.b = 3 # c\na.c = 4\nz = 1\n\"a.b\" = 2\n"}

- name: toml-arrays-of-tables-are-lists
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "[[s]]\nn = 1\n[[s]]\nn = 2\n[t]\nk = 1\n"}
    overlay: {f: "[[s]]\nm = 3\n"}
  expected:
    files: {f: "[[s]]\nm = 3\n[t]\nk = 1\n"}

- name: toml-types-survive
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "a = 1.0\nd = 2020-01-01\nh = 0xff\nu = 2020-01-01\n"}
    overlay: {f: "d = 1979-05-27T07:32:00Z\nn = 1_000\n"}
    updates: {f: {a: "2", u: "2021-02-03"}}
  expected:
    files: {f: "a = 2.0\nd = 1979-05-27T07:32:00Z\nh = 0xff\nu = 2021-02-03\nn = 1_000\n"}

- name: toml-kind-changes
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {f: "a = 1\ni = {x = 1}\n[t]\nk = 1\n[p.q]\nr = 1\n"}
    overlay: {f: "t = 2\n[a]\nb = 1\n[i]\nz = 2\n[p]\ns = 1\n"}
  expected:
    parsed: {f: {a: {b: 1}, i: {x: 1, z: 2}, t: 2, p: {q: {r: 1}, s: 1}}}

- name: toml-delete
  inputs:
    constraint: {format: toml}
    base: {f: "# c\na = 1\n[t]\n# d\nk = 1\n"}
    updates: {f: {a: null, t: null}}
  expected:
    files: {f: "# c\n# d\n"}

- name: toml-no-null
  inputs:
    constraint: {format: toml}
    base: {f: "a = null\n"}
  expected:
    error: parse

- name: toml-duplicate-keys
  inputs:
    constraint: {format: toml}
    base: {f: "a = 1\na = 2\n"}
  expected:
    error: parse

- name: toml-duplicate-tables
  inputs:
    constraint: {format: toml}
    base: {f: "[a]\n[a]\n"}
  expected:
    error: parse

- name: toml-bad-date
  inputs:
    constraint: {format: toml}
    base: {f: "a = 2020-13-01\n"}
  expected:
    error: parse

- name: hcl-blocks-merge-by-labels
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "# top\ns \"a\" {\n  p = 1 # c\n}\ns \"b\" {\n  p = var.x + 1\n}\n"}
    overlay: {f: "s \"a\" {\n  p = \"${y}\"\n  q = null\n}\ns \"c\" {\n  p = 3\n}\n"}
  expected:
    files: {f: "# top\ns \"a\" {\n  p = \"${y}\" # c\n  q = null\n}\ns \"b\" {\n  p = var.x + 1\n}\ns \"c\" {\n  p = 3\n}\n"}

- name: hcl-expressions-are-replaced-whole
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "o = { a = var.x }\n"}
    overlay: {f: "o = { b = 2 }\n"}
  expected:
    files: {f: "o = { b = 2 }\n"}

- name: hcl-repeated-blocks-are-a-list
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "r {\n  a = 1\n}\nx = 1\nr {\n  a = 2\n}\n"}
    overlay: {f: "r {\n  b = 3\n}\n"}
  expected:
    files: {f: "r {\n  b = 3\n}\nx = 1\n"}

- name: hcl-one-line-block-grows
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "b { a = 1 }\n"}
    overlay: {f: "b { c = 2 }\n"}
  expected:
    files: {f: "b {\n  a = 1\n  c = 2\n}\n"}

- name: hcl-add
  inputs:
    constraint: {format: hcl}
    policy: add
    base: {f: "a = null\n"}
    overlay: {f: "a = 1\nb = 2\n"}
  expected:
    files: {f: "a = null\nb = 2\n"}

- name: hcl-updates
  inputs:
    constraint: {format: hcl}
    base: {f: "s \"a\" {\n  p = 1\n  d = 1\n}\no = {\n  k = true # c\n}\n"}
    updates: {f: {s.a.p: "2", s.a.d: null, s.a.t: "${x}", o.k: "false"}}
  expected:
    files: {f: "s \"a\" {\n  p = 2\n  t = \"$${x}\"\n}\no = {\n  k = false # c\n}\n"}

- name: hcl-unclosed-block
  inputs:
    constraint: {format: hcl}
    base: {f: "a {\n"}
  expected:
    error: parse

- name: xml-patch
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<c>\n  <!-- k -->\n  <a x=\"1\" y='&#38;'>1</a>\n  <b>&amp;&quot;</b>\n</c>\n"}
    overlay: {f: "<c><a x=\"2\" z=\"3\">007</a><d>&lt;</d></c>"}
  expected:
    files: {f: "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<c>\n  <!-- k -->\n  <a x=\"2\" y='&#38;' z=\"3\">007</a>\n  <b>&amp;&quot;</b>\n  <d>&lt;</d>\n</c>\n"}

- name: xml-siblings-are-one-list
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<c>\n  <h>1</h>\n  <x/>\n  <h>2</h>\n</c>"}
    overlay: {f: "<c><h>3</h></c>"}
  expected:
    files: {f: "<c>\n  <h>3</h>\n  <x/>\n</c>"}

- name: xml-kind-changes
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<c><a>1</a><b><x/></b><e>1</e><s/></c>"}
    overlay: {f: "<c><a><y/></a><b>2</b><e/><s>3</s></c>"}
  expected:
    files: {f: "<c><a><y/></a><b>2</b><e></e><s>3</s></c>"}

- name: xml-add
  inputs:
    constraint: {format: xml}
    policy: add
    base: {f: "<c><a/><b x=\"1\">1</b></c>"}
    overlay: {f: "<c><a>1</a><b x=\"2\" y=\"2\">2</b><d/></c>"}
  expected:
    files: {f: "<c><a/><b x=\"1\" y=\"2\">1</b><d/></c>"}

- name: xml-updates
  inputs:
    constraint: {format: xml}
    base: {f: "<c><a id=\"1\">1</a><r/><r/></c>"}
    updates: {f: {c.a: "a&b", "c.a.@id": "2", c.r: null, c.n.m: "007"}}
  expected:
    files: {f: "<c><a id=\"2\">a&amp;b</a><n><m>007</m></n></c>"}

- name: xml-update-outside-the-root
  inputs:
    constraint: {format: xml}
    base: {f: "<c/>"}
    updates: {f: {d.a: "1"}}
  expected:
    error: constraint

- name: xml-roots-must-agree
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<a/>"}
    overlay: {f: "<b/>"}
  expected:
    error: parse

- name: xml-two-roots
  inputs:
    constraint: {format: xml}
    base: {f: "<a/><a/>"}
  expected:
    error: parse

- name: xml-unclosed
  inputs:
    constraint: {format: xml}
    base: {f: "<a><b></a>"}
  expected:
    error: parse

- name: xml-text-alone
  inputs:
    constraint: {format: xml}
    base: {f: x}
  expected:
    error: parse

- name: xml-duplicate-attribute
  inputs:
    constraint: {format: xml}
    base: {f: "<a x=\"1\" x=\"2\"/>"}
  expected:
    error: parse
