# postgresql.conf, as PostgreSQL reads it. The format is that of config-merge.yaml.
cases:
- name: trailing-comment
  inputs:
    constraint: {format: postgresql, schema: {properties: {max_connections: {type: integer, minimum: 80, maximum: 80}}}}
    base: {f: "max_connections = 80\t# needs a restart\n"}
  expected:
    files: {f: "max_connections = 80\t# needs a restart\n"}

- name: patch-keeps-spelling-and-comment
  inputs:
    constraint: {format: postgresql}
    policy: patch
    base: {f: "Port 1#c\n#work_mem = 4MB\n"}
    overlay: {f: "port = 2\nwork_mem='8MB'\n"}
  expected:
    files: {f: "Port 2#c\n#work_mem = 4MB\nwork_mem='8MB'\n"}

- name: case-does-not-count
  inputs:
    constraint: {format: postgresql, immutable: [max_connections]}
    previous: {f: "max_connections = 80\n"}
    base: {f: "max_connections = 80\n"}
    updates: {f: {Max_Connections: "7"}}
  expected:
    error: immutable

- name: old-name
  inputs:
    constraint: {format: postgresql}
    base: {f: "sort_mem = 1\n"}
    updates: {f: {work_mem: "2"}}
  expected:
    files: {f: "sort_mem = 2\n"}

- name: last-line-wins
  inputs:
    constraint: {format: postgresql, schema: {properties: {port: {type: integer}}}}
    previous: {f: "port = 2\n"}
    base: {f: "port = x\nport = 2\n"}
  expected:
    action: none

- name: strings
  inputs:
    constraint: {format: postgresql, schema: {properties: {a: {enum: ["it's '#A\t"]}}}}
    base: {f: "a = 'it''s \\'#\\101\\t' # c\n"}
  expected:
    files: {f: "a = 'it''s \\'#\\101\\t' # c\n"}

- name: updates-get-quotes-where-they-need-them
  inputs:
    constraint: {format: postgresql}
    base: {f: ""}
    updates: {f: {a: "*", b: "it's c:\\", c: "", d: "'x y'", e: "1.5GB", f: "a.b", g: "64MB", h: "Etc/UTC"}}
  expected:
    files: {f: "a = '*'\nb = 'it''s c:\\\\'\nc = ''\nd = 'x y'\ne = '1.5GB'\nf = 'a.b'\ng = 64MB\nh = Etc/UTC\n"}

- name: includes-stay
  inputs:
    constraint: {format: postgresql}
    policy: patch
    base: {f: "include 'a'\n"}
    overlay: {f: "include = 'b'\ninclude a\n"}
  expected:
    files: {f: "include 'a'\ninclude = 'b'\n"}

- name: last-line-after-an-include-stays-last
  inputs:
    constraint: {format: postgresql}
    base: {f: "port = 1\ninclude_dir 'd'\nport = 2\n"}
    updates: {f: {port: "3"}}
  expected:
    files: {f: "include_dir 'd'\nport = 3\n"}

- name: own-units
  inputs:
    constraint: {format: postgresql, schema: {properties: {shared_buffers: {type: integer, format: storage, minimum: 134217728, maximum: 134217728}, work_mem: {type: integer, format: storage, minimum: 1572864, maximum: 1572864}, wal_buffers: {type: integer, format: storage, minimum: -1, maximum: -1}, checkpoint_timeout: {type: integer, format: duration, minimum: 300000, maximum: 300000}, max_wal_size: {type: integer, minimum: 1024, maximum: 1024}, unix_socket_permissions: {type: integer, minimum: 504, maximum: 504}}}}
    base: {f: "shared_buffers = 16384\nwork_mem = '1.5MB'\nwal_buffers = -1\ncheckpoint_timeout = 300\nmax_wal_size = 1GB\nunix_socket_permissions = 0770\n"}
  expected:
    files: {f: "shared_buffers = 16384\nwork_mem = '1.5MB'\nwal_buffers = -1\ncheckpoint_timeout = 300\nmax_wal_size = 1GB\nunix_socket_permissions = 0770\n"}

- name: unit-in-another-case
  inputs:
    constraint: {format: postgresql, schema: {properties: {work_mem: {type: integer, format: storage}}}}
    base: {f: "work_mem = 4mb\n"}
  expected:
    error: schema

- name: start-of-a-boolean
  inputs:
    constraint: {format: postgresql, schema: {properties: {a: {type: boolean, enum: [true]}, b: {type: boolean, enum: [false]}}}}
    base: {f: "a = t\nb = OF\n"}
  expected:
    files: {f: "a = t\nb = OF\n"}

- name: ambiguous-boolean
  inputs:
    constraint: {format: postgresql, schema: {properties: {a: {type: boolean}}}}
    base: {f: "a = o\n"}
  expected:
    error: schema

- name: no-value
  inputs:
    constraint: {format: postgresql}
    base: {f: "port =\n"}
  expected:
    error: parse

- name: two-words
  inputs:
    constraint: {format: postgresql}
    base: {f: "a = x y\n"}
  expected:
    error: parse

- name: double-quotes
  inputs:
    constraint: {format: postgresql}
    base: {f: "a = \"x\"\n"}
  expected:
    error: parse

- name: path-without-quotes
  inputs:
    constraint: {format: postgresql}
    base: {f: "a = /x\n"}
  expected:
    error: parse

- name: unclosed-quote
  inputs:
    constraint: {format: postgresql}
    base: {f: "a = 'x\n"}
  expected:
    error: parse

- name: dash-in-a-name
  inputs:
    constraint: {format: postgresql}
    base: {f: "a-b = 1\n"}
  expected:
    error: parse

- name: section
  inputs:
    constraint: {format: postgresql}
    base: {f: "[main]\n"}
  expected:
    error: parse

- name: semicolon
  inputs:
    constraint: {format: postgresql}
    base: {f: "port = 1;\n"}
  expected:
    error: parse

- name: name-that-cannot-be-spelt
  inputs:
    constraint: {format: postgresql}
    base: {f: ""}
    updates: {f: {max-connections: null}}
  expected:
    error: constraint

- name: real-with-a-unit
  inputs:
    constraint: {format: postgresql, schema: {properties: {vacuum_cost_delay: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}}}}
    base: {f: "vacuum_cost_delay = 400us\n"}
  expected:
    files: {f: "vacuum_cost_delay = 400us\n"}
