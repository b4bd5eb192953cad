# Dotted names in a schema, and names that apply to nothing. The format is that of config-merge.yaml.
cases:
- name: dotted-name-gives-a-type
  inputs:
    constraint: {format: toml, schema: {properties: {log.slow-ms: {type: integer}}}}
    base: {f: "[log]\nlevel = \"info\"\n"}
    updates: {f: {log.slow-ms: "250"}}
  expected:
    parsed: {f: {log: {level: info, slow-ms: 250}}}

- name: dotted-name-is-checked
  inputs:
    constraint: {format: yaml, schema: {properties: {a.b.c: {type: integer}}}}
    base: {f: "a:\n  b:\n    c: x\n"}
  expected:
    error: schema

- name: dotted-name-takes-a-key-with-dots
  inputs:
    constraint: {format: yaml, schema: {properties: {a.b.c: {type: integer}}}}
    base: {f: "a.b:\n  c: x\n"}
  expected:
    error: schema

- name: dotted-name-checks-both-spellings
  inputs:
    constraint: {format: yaml, schema: {properties: {a.b: {type: integer}}}}
    base: {f: "a.b: x\na:\n  b: 1\n"}
  expected:
    error: schema

- name: dotted-name-inside-a-map
  inputs:
    constraint: {format: yaml, schema: {properties: {a: {properties: {b.c: {type: integer}}}}}}
    base: {f: "a:\n  b:\n    c: x\n"}
  expected:
    error: schema

- name: dotted-name-beside-its-map
  inputs:
    constraint: {format: yaml, schema: {properties: {a: {additionalProperties: false, properties: {b: {type: integer}}}, a.c: {type: integer, minimum: 2, maximum: 2}}}}
    base: {f: "a:\n  b: 1\n  c: 2\n"}
  expected:
    files: {f: "a:\n  b: 1\n  c: 2\n"}

- name: dotted-name-is-required
  inputs:
    constraint: {schema: {required: ["a.c"]}, format: yaml}
    base: {f: "a:\n  b: 1\n"}
  expected:
    error: schema

- name: dotted-name-is-there
  inputs:
    constraint: {schema: {required: ["a.b"], additionalProperties: false, properties: {a.b: {type: integer}}}, format: yaml}
    base: {f: "a:\n  b: 1\n"}
  expected:
    files: {f: "a:\n  b: 1\n"}

- name: closed-schema-with-dotted-names
  inputs:
    constraint: {schema: {additionalProperties: false, properties: {a.b: {type: integer}}}, format: yaml}
    base: {f: "a:\n  b: 1\n  c: 1\n"}
  expected:
    error: schema

- name: dotted-name-with-a-quoted-segment
  inputs:
    constraint: {format: toml, schema: {properties: {"p.\"x.y\".n": {type: integer}}}}
    base: {f: "[p.\"x.y\"]\nn = \"a\"\n"}
  expected:
    error: schema

- name: dotted-name-of-a-block
  inputs:
    constraint: {format: hcl, schema: {properties: {listener.tcp.port: {type: integer}}}}
    base: {f: "listener \"tcp\" {\n  port = \"x\"\n}\n"}
  expected:
    error: schema

- name: dotted-name-of-an-element
  inputs:
    constraint: {format: xml, schema: {properties: {s.port: {type: integer}}}}
    base: {f: "<s><port>x</port></s>\n"}
  expected:
    error: schema

- name: dotted-name-of-the-main-section
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {mysqld.port: {type: integer}}}}
    base: {f: "[mysqld]\nport=x\n"}
  expected:
    error: schema

- name: dotted-name-of-another-section
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {client.port: {type: integer}}}}
    base: {f: "[mysqld]\n[client]\nport=x\n"}
  expected:
    error: schema

- name: schema-name-without-the-root
  inputs:
    constraint: {format: xml, schema: {properties: {port: {type: integer}}}}
    base: {f: "<s><port>x</port></s>\n"}
  expected:
    error: constraint

- name: schema-name-without-a-group
  inputs:
    constraint: {format: ini, schema: {properties: {port: {type: integer}}}}
    base: {f: "[mysqld]\nport=x\n"}
  expected:
    error: constraint

- name: schema-name-into-a-list
  inputs:
    constraint: {format: yaml, schema: {properties: {s.port: {type: integer}}}}
    base: {f: "s:\n- port: x\n"}
  expected:
    error: constraint

- name: schema-map-in-a-line-format
  inputs:
    constraint: {format: ini, schema: {properties: {mysqld: {properties: {port: {type: integer}}}}}}
    base: {f: "[mysqld]\nport=x\n"}
  expected:
    error: constraint

- name: schema-without-properties
  inputs:
    constraint: {schema: {a: {type: integer}}, format: yaml}
    base: {f: "a: x\n"}
  expected:
    error: constraint

- name: schema-with-a-misspelt-keyword
  inputs:
    constraint: {format: yaml, schema: {properties: {a: {maximun: 1}}}}
    base: {f: "a: 9\n"}
  expected:
    error: constraint

- name: schema-with-a-keyword-for-another-type
  inputs:
    constraint: {format: yaml, schema: {properties: {a: {type: string, maximum: 1}}}}
    base: {f: "a: x\n"}
  expected:
    error: constraint

- name: schema-with-notes
  inputs:
    constraint: {format: yaml, schema: {properties: {a: {type: integer, x-unit: s, deprecated: true, description: d}}}}
    base: {f: "a: 1\n"}
  expected:
    files: {f: "a: 1\n"}

- name: immutable-name-without-the-root
  inputs:
    constraint: {format: xml, immutable: [dir]}
    base: {f: "<s><dir>x</dir></s>\n"}
  expected:
    error: constraint

- name: update-without-a-group
  inputs:
    constraint: {format: ini}
    base: {f: "[mysqld]\nport=1\n"}
    updates: {f: {port: "2"}}
  expected:
    error: constraint

- name: misspelt-section
  inputs:
    constraint: {format: ini, section: msqld, schema: {properties: {port: {type: integer}}}}
    base: {f: "[mysqld]\nport=x\n"}
  expected:
    error: constraint

- name: misspelt-removal
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nmax_connections=1\n"}
    updates: {f: {max-conections: null}}
  expected:
    error: constraint

- name: removal-in-another-case
  inputs:
    constraint: {format: yaml}
    base: {f: "net:\n  bindIp: a\n"}
    updates: {f: {net.bindIP: null}}
  expected:
    error: constraint

- name: removal-without-its-path
  inputs:
    constraint: {format: yaml}
    base: {f: "security:\n  keyFile: a\n"}
    updates: {f: {keyFile: null}}
  expected:
    error: constraint

- name: removal-of-a-slip-that-is-renamed
  inputs:
    constraint: {format: dotenv}
    base: {f: "LEVEL=1\n"}
    updates: {f: {LEVEL: "2", LEVELS: null}}
  expected:
    files: {f: "LEVEL=2\n"}

- name: removal-of-a-numbered-neighbour
  inputs:
    constraint: {format: properties}
    base: {f: "server.1=a\n"}
    updates: {f: {server.12: null}}
  expected:
    files: {f: "server.1=a\n"}

- name: removal-that-cannot-be-spelt
  inputs:
    constraint: {format: dotenv}
    base: {f: "A=1\n"}
    updates: {f: {"A=1": null}}
  expected:
    error: constraint

- name: misspelt-file-name
  inputs:
    constraint: {format: ini, keys: [my.cf]}
    base: {my.cnf: "[mysqld]\n"}
  expected:
    error: constraint

- name: schema-with-two-names-for-a-parameter
  inputs:
    constraint: {format: redis, schema: {properties: {replica-priority: {type: integer, enum: [1]}, slave-priority: {type: integer}}}}
    base: {f: "slave-priority 2\n"}
  expected:
    error: schema

- name: hadoop-property-under-the-root-in-a-schema
  inputs:
    constraint: {format: xml, schema: {properties: {configuration: {properties: {dfs.replication: {type: integer, maximum: 3}}}}}}
    base: {f: "<configuration><property><name>dfs.replication</name><value>4</value></property></configuration>\n"}
  expected:
    error: schema

- name: misspelt-section-in-an-update
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\n[client]\n"}
    updates: {f: {clinet.port: "1"}}
  expected:
    error: constraint

- name: misspelt-removal-with-its-section
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nmax_connections=1\n"}
    updates: {f: {mysqld.max_conections: null}}
  expected:
    error: constraint

- name: removal-without-its-section
  inputs:
    constraint: {format: ini}
    base: {f: "[server]\nhttp_port=1\n"}
    updates: {f: {http_port: null}}
  expected:
    error: constraint

- name: removal-with-an-underscore-for-a-dash
  inputs:
    constraint: {format: redis}
    base: {f: "maxmemory-policy x\n"}
    updates: {f: {maxmemory_policy: null}}
  expected:
    error: constraint

- name: removal-with-a-misspelt-level
  inputs:
    constraint: {format: yaml}
    base: {f: "security:\n  keyFile: a\n"}
    updates: {f: {securty.keyFile: null}}
  expected:
    error: constraint

- name: removal-in-a-similar-group
  inputs:
    constraint: {format: ini}
    base: {f: "[mysqld]\nmax_allowed_packet=1\n"}
    updates: {f: {mysql.max_allowed_packet: null}}
  expected:
    files: {f: "[mysqld]\nmax_allowed_packet=1\n"}

- name: removal-of-a-similar-command
  inputs:
    constraint: {format: redis}
    base: {f: "rename-command SYNC \"\"\n"}
    updates: {f: {"rename-command PSYNC": null}}
  expected:
    files: {f: "rename-command SYNC \"\"\n"}

- name: misspelt-immutable-name
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadri]}
    base: {f: "[mysqld]\ndatadir=/a\n"}
  expected:
    error: constraint

- name: immutable-name-without-its-path
  inputs:
    constraint: {immutable: [dbPath], format: yaml}
    base: {f: "storage:\n  dbPath: /a\n"}
  expected:
    error: constraint

- name: similar-names-that-are-both-listed
  inputs:
    constraint: {immutable: [port], static: [ports], format: yaml}
    base: {f: "ports: 1\n"}
  expected:
    files: {f: "ports: 1\n"}

- name: misspelt-schema-name
  inputs:
    constraint: {format: yaml, schema: {properties: {replcias: {type: integer}}}}
    base: {f: "replicas: x\n"}
  expected:
    error: constraint

- name: unit-without-a-type
  inputs:
    constraint: {format: redis, schema: {properties: {maxmemory: {format: storage}}}}
    base: {f: "maxmemory banana\n"}
  expected:
    error: schema

- name: unit-on-a-string
  inputs:
    constraint: {format: redis, schema: {properties: {maxmemory: {type: string, format: storage}}}}
    base: {f: ""}
  expected:
    error: constraint

- name: misspelt-unit
  inputs:
    constraint: {format: redis, schema: {properties: {maxmemory: {type: integer, format: storge}}}}
    base: {f: ""}
  expected:
    error: constraint

- name: nested-schema-checks-a-key-with-dots
  inputs:
    constraint: {format: yaml, schema: {properties: {http: {properties: {port: {type: integer}}}}}}
    base: {f: "http.port: abc\n"}
  expected:
    error: schema

- name: nested-schema-checks-a-hadoop-property
  inputs:
    constraint: {format: xml, schema: {properties: {dfs: {properties: {replication: {type: integer, maximum: 2}}}}}}
    base: {f: "<configuration><property><name>dfs.replication</name><value>3</value></property></configuration>\n"}
  expected:
    error: schema

- name: misspelt-removal-after-the-root
  inputs:
    constraint: {format: xml}
    base: {f: "<configuration><property><name>dfs.replication</name><value>3</value></property></configuration>\n"}
    updates: {f: {configuration.dfs.replicaton: null}}
  expected:
    error: constraint
