# HCL 1, and the names of HCL blocks. The format is that of config-merge.yaml.
cases:
- name: hcl1-commas-keep-their-bytes
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        ports {
          grpc = 1,
          dns = 2, # udp
          http = 3
        }
  expected:
    files:
      f: |
        ports {
          grpc = 1,
          dns = 2, # udp
          http = 3
        }

- name: hcl1-patch-beside-commas
  inputs:
    constraint: {format: hcl}
    policy: patch
    base:
      f: |
        ports {
          grpc = 1,
          dns = 2, # udp
          http = 3
        }
    overlay: {f: "ports { dns = 5, serf = 6, }\n"}
  expected:
    files:
      f: |
        ports {
          grpc = 1,
          dns = 5, # udp
          http = 3
          serf = 6
        }

- name: hcl1-removal-takes-the-comma
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        ports {
          grpc = 1,
          dns = 2, # udp
          http = 3
        }
    updates: {f: {"ports.grpc": null, "ports.http": null}}
  expected:
    files:
      f: |
        ports {
          dns = 2, # udp
        }

- name: hcl1-remove-the-first-on-a-line
  inputs:
    constraint: {format: hcl}
    base: {f: "p { a = 1, b = 2, c = 3 }\n"}
    updates: {f: {"p.a": null}}
  expected:
    files: {f: "p { b = 2, c = 3 }\n"}

- name: hcl1-remove-the-middle-on-a-line
  inputs:
    constraint: {format: hcl}
    base: {f: "p { a = 1, b = 2, c = 3 }\n"}
    updates: {f: {"p.b": null}}
  expected:
    files: {f: "p { a = 1, c = 3 }\n"}

- name: hcl1-remove-the-last-two-on-a-line
  inputs:
    constraint: {format: hcl}
    base: {f: "p { a = 1, b = 2, c = 3 }\n"}
    updates: {f: {"p.b": null, "p.c": null}}
  expected:
    files: {f: "p { a = 1 }\n"}

- name: hcl1-comma-on-the-next-line
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        p {
          a = 1
          , b = 2
        }
    updates: {f: {"p.a": null}}
  expected:
    parsed: {f: {p: {b: 2}}}

- name: hcl1-items-without-commas
  inputs:
    constraint: {format: hcl}
    base: {f: "a = 1 b = \"x\" c { d = true e = 2 }\n"}
    updates: {f: {"b": null, "c.e": "3", "c.f": "g"}}
  expected:
    parsed: {f: {a: 1, c: {d: true, e: 3, f: "g"}}}

- name: hcl1-quoted-and-dotted-keys
  inputs:
    constraint: {format: hcl}
    policy: patch
    base:
      f: |
        "data-dir" = "/a"
        meta {
          rack.id = "1"
          "a/b" = "2"
        }
    overlay: {f: "data-dir = \"/b\"\n"}
    updates: {f: {"meta.rack.id": "3", 'meta."a/b"': null, 'meta."x.y"': "4"}}
  expected:
    files:
      f: |
        "data-dir" = "/b"
        meta {
          rack.id = "3"
          "x.y" = "4"
        }

- name: hcl1-object-patches-a-block
  inputs:
    constraint: {format: hcl}
    policy: patch
    base:
      f: |
        ports {
          grpc = 1
          dns = 2
        }
    overlay: {f: "ports = { dns = 3 }\n"}
  expected:
    files:
      f: |
        ports {
          grpc = 1
          dns = 3
        }

- name: hcl1-block-patches-an-object
  inputs:
    constraint: {format: hcl}
    policy: patch
    base:
      f: |
        acl = {
          enabled = true
        }
    overlay:
      f: |
        acl {
          tokens {
            agent = "x"
          }
        }
  expected:
    parsed: {f: {acl: {enabled: true, tokens: {agent: "x"}}}}

- name: objects-of-literals-merge
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "acl = {\n  enabled = true\n  down_policy = \"deny\"\n}\n"}
    overlay: {f: "acl = {\n  down_policy = \"extend-cache\"\n}\n"}
  expected:
    files: {f: "acl = {\n  enabled = true\n  down_policy = \"extend-cache\"\n}\n"}

- name: hcl1-objects-merge
  inputs:
    constraint: {format: hcl}
    policy: add
    base: {f: "a = 1, o = { k = 1 }\n"}
    overlay: {f: "o = { k = 2, l = 3 }\n"}
  expected:
    parsed: {f: {a: 1, o: {k: 1, l: 3}}}

- name: hcl1-spelling-is-no-change
  inputs:
    constraint: {format: hcl}
    base: {f: "p = { \"a\" = 1, s = \"${x}\" },\n"}
    previous:
      f: |
        p {
          a = 1
          s = "${x}"
        }
  expected:
    action: none

- name: hcl1-literals
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        a = 0x1F, b = -1.5e3, c = "${f("x")}" /* c */ d = [1, [2],], // e
        h = <<-E
          x
          E
        , i = 017
  expected:
    parsed: {f: {a: 31, b: -1500.0, c: "${f(\"x\")}", d: [1, [2]], h: "x\n", i: 15}}

- name: hcl1-update-does-not-double-a-dollar
  inputs:
    constraint: {format: hcl}
    base: {f: "a = \"x\", n = 0x10\n"}
    updates: {f: {"a": "${y}", "n": "0x20"}}
  expected:
    files: {f: "a = \"${y}\", n = 0x20\n"}

- name: hcl1-heredoc-into-a-line
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "p { a = 1, b = 2 }\n"}
    overlay:
      f: |
        p {
          a = <<E
        x
        E
        }
  expected:
    parsed: {f: {p: {a: "x\n", b: 2}}}

- name: hcl1-repeated-attribute-becomes-one
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        a = 1
        b = 2
        a = 3
    updates: {f: {"a": "4"}}
  expected:
    files: {f: "a = 4\nb = 2\n"}

- name: hcl1-has-no-colons
  inputs:
    constraint: {format: hcl}
    base: {f: "a = 1, b: 2\n"}
  expected:
    error: parse

- name: hcl1-has-no-null
  inputs:
    constraint: {format: hcl}
    base: {f: "a = [1], b = 2\n"}
    updates: {f: {"a": "[null]"}}
  expected:
    error: constraint

- name: hcl-versions-do-not-mix
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "a = var.x\n"}
    overlay: {f: "p { a = 1, b = 2 }\n"}
  expected:
    error: parse

- name: hcl-new-block-has-labels-as-its-kind-does
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
    updates: {f: {"listener.unix.address": "/s", "listener.unix.mode": "600"}}
  expected:
    files:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
        listener "unix" {
          address = "/s"
          mode = "600"
        }

- name: hcl-quoted-segment-is-a-label
  inputs:
    constraint: {format: hcl}
    base: {f: ""}
    updates: {f: {'path."secret/a.b".policy': "read"}}
  expected:
    files:
      f: |
        path "secret/a.b" {
          policy = "read"
        }

- name: hcl-quoted-label-is-found
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
    updates: {f: {'listener."tcp".address': "b"}}
  expected:
    files:
      f: |
        listener "tcp" {
          address = "b"
        }
        ui = true

- name: hcl-type-stands-for-its-blocks
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
        listener "unix" {}
    updates: {f: {"listener": null}}
  expected:
    files: {f: "ui = true\n"}

- name: hcl-key-with-dots-makes-an-object
  inputs:
    constraint: {format: hcl}
    base: {f: "a = var.x\n"}
    updates: {f: {'meta."a.b"': "1"}}
  expected:
    files:
      f: |
        a = var.x
        meta = {
          "a.b" = "1"
        }

- name: hcl2-cannot-spell-it
  inputs:
    constraint: {format: hcl}
    base: {f: "a = var.x\n"}
    updates: {f: {'"a.b"': null}}
  expected:
    error: constraint

- name: hcl-removal-inside-repeated-blocks
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
        listener "tcp" {
          address = "a"
        }
    updates: {f: {"listener.tcp.address": null}}
  expected:
    error: constraint

- name: hcl-removal-by-position
  inputs:
    constraint: {format: hcl}
    base:
      f: |
        listener "tcp" {
          address = "a"
        }
        ui = true
    updates: {f: {"listener.0.address": null}}
  expected:
    error: constraint

- name: hcl-mixed-endings
  inputs:
    constraint: {format: hcl}
    base: {f: "a = 1\nb = 2\r\nc = 3"}
    updates: {f: {"a": "5"}}
  expected:
    files: {f: "a = 5\nb = 2\r\nc = 3"}

- name: hcl-heredoc-gets-a-final-newline
  inputs:
    constraint: {format: hcl}
    policy: patch
    base: {f: "a = 1"}
    overlay: {f: "a = <<E\nx\nE\n"}
  expected:
    files: {f: "a = <<E\nx\nE\n"}

- name: hcl-update-without-the-label
  inputs:
    constraint: {format: hcl}
    base: {f: "listener \"tcp\" {\n  address = \"a\"\n}\n"}
    updates: {f: {"listener.address": "b"}}
  expected:
    error: constraint

- name: hcl-removal-without-the-label
  inputs:
    constraint: {format: hcl}
    base: {f: "listener \"tcp\" {\n  address = \"a\"\n}\n"}
    updates: {f: {"listener.address": null}}
  expected:
    error: constraint

- name: hcl-immutable-without-the-label
  inputs:
    constraint: {format: hcl, immutable: ["listener.address"]}
    base: {f: "listener \"tcp\" {\n  address = \"a\"\n}\n"}
  expected:
    error: constraint

- name: hcl-quoted-label-like-an-attribute
  inputs:
    constraint: {format: hcl}
    base: {f: "listener \"tcp\" {\n  address = \"a\"\n}\n"}
    updates: {f: {"listener.\"address\".a": "b"}}
  expected:
    files: {f: "listener \"tcp\" {\n  address = \"a\"\n}\nlistener \"address\" {\n  a = \"b\"\n}\n"}
