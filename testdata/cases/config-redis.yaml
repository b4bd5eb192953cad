# redis.conf and sentinel.conf, as Redis reads them. The format is that of config-merge.yaml.
cases:
- name: sentinel-keeps-its-other-lines
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "sentinel monitor shop 192.0.2.1 6379 2\nsentinel down-after-milliseconds shop 30000\nsentinel announce-port 1\n"}
    overlay: {f: "SENTINEL down-after-milliseconds shop 5000\nsentinel down-after-milliseconds Shop 1\nsentinel announce-port 2\n"}
  expected:
    files: {f: "sentinel monitor shop 192.0.2.1 6379 2\nsentinel down-after-milliseconds shop 5000\nsentinel announce-port 2\nsentinel down-after-milliseconds Shop 1\n"}

- name: sentinel-renames-each-command
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "sentinel rename-command shop CONFIG a\n"}
    overlay: {f: "sentinel rename-command shop SLAVEOF b\nsentinel rename-command shop config c\n"}
  expected:
    files: {f: "sentinel rename-command shop CONFIG c\nsentinel rename-command shop SLAVEOF b\n"}

- name: known-replicas-stay
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "sentinel known-slave shop a 1\n"}
    overlay: {f: "sentinel known-replica shop b 1\nsentinel known-replica shop a 1\n"}
  expected:
    files: {f: "sentinel known-slave shop a 1\nsentinel known-replica shop b 1\n"}

- name: sentinel-updates
  inputs:
    constraint: {format: redis}
    base: {f: "sentinel monitor shop 192.0.2.1 6379 2\n"}
    updates: {f: {"sentinel monitor shop": "192.0.2.2 6379 3", "sentinel parallel-syncs shop": "2"}}
  expected:
    files: {f: "sentinel monitor shop 192.0.2.2 6379 3\nsentinel parallel-syncs shop 2\n"}

- name: immutable-start-of-a-name
  inputs:
    constraint: {format: redis, immutable: ["sentinel monitor"]}
    previous: {f: "sentinel monitor shop 192.0.2.1 6379 2\n"}
    base: {f: "sentinel monitor shop 192.0.2.1 6379 3\n"}
  expected:
    error: immutable

- name: removing-the-start-of-a-name
  inputs:
    constraint: {format: redis}
    base: {f: "user a on\nport 1\nuser b on\n"}
    updates: {f: {user: null}}
  expected:
    files: {f: "port 1\n"}

- name: includes-stay
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "include /a\n"}
    overlay: {f: "include /b\n"}
  expected:
    files: {f: "include /a\ninclude /b\n"}

- name: add-leaves-the-save-points
  inputs:
    constraint: {format: redis}
    policy: add
    base: {f: "save 1 2\ninclude /a\n"}
    overlay: {f: "save 3 4\ninclude /b\n"}
  expected:
    files: {f: "save 1 2\ninclude /a\ninclude /b\n"}

- name: cleared-save-points-are-no-change
  inputs:
    constraint: {format: redis}
    previous: {f: "save 3 4\n"}
    base: {f: "save 1 2\nsave \"\"\nsave 3 4\n"}
  expected:
    action: none

- name: older-names
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "slaveof a 1\nhash-max-ziplist-value 1\nclient-output-buffer-limit slave 1 1 1\n"}
    overlay: {f: "replicaof b 1\nhash-max-listpack-value 2\nclient-output-buffer-limit replica 2 2 2\n"}
  expected:
    files: {f: "slaveof b 1\nhash-max-ziplist-value 2\nclient-output-buffer-limit slave 2 2 2\n"}

- name: immutable-under-an-older-name
  inputs:
    constraint: {format: redis, immutable: [replica-read-only]}
    previous: {f: "replica-read-only yes\n"}
    base: {f: "slave-read-only no\n"}
  expected:
    error: immutable

- name: several-classes-on-a-line-stay
  inputs:
    constraint: {format: redis}
    base: {f: "client-output-buffer-limit normal 0 0 0 pubsub 1 1 1\n"}
    updates: {f: {port: "1"}}
  expected:
    files: {f: "client-output-buffer-limit normal 0 0 0 pubsub 1 1 1\nport 1\n"}

- name: one-of-several-classes-changes
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "client-output-buffer-limit normal 0 0 0 pubsub 1 1 1"}
    overlay: {f: "client-output-buffer-limit normal 2 2 2\n"}
  expected:
    files: {f: "client-output-buffer-limit normal 2 2 2\nclient-output-buffer-limit pubsub 1 1 1\n"}

- name: unknown-class
  inputs:
    constraint: {format: redis}
    base: {f: ""}
    updates: {f: {client-output-buffer-limit: "1 1 1"}}
  expected:
    error: constraint

- name: directive-covers-its-classes
  inputs:
    constraint: {format: redis, schema: {additionalProperties: false, properties: {client-output-buffer-limit: {type: string}, loadmodule: {enum: ["/a.so"]}}}}
    base: {f: "client-output-buffer-limit pubsub 1 2 60\nloadmodule /a.so\n"}
  expected:
    files: {f: "client-output-buffer-limit pubsub 1 2 60\nloadmodule /a.so\n"}

- name: directive-checks-its-classes
  inputs:
    constraint: {format: redis, schema: {properties: {client-output-buffer-limit: {pattern: "^normal "}}}}
    base: {f: "client-output-buffer-limit pubsub 1 2 60\n"}
  expected:
    error: schema

- name: units
  inputs:
    constraint: {format: redis, schema: {properties: {a: {type: integer, format: storage, minimum: 1000000, maximum: 1000000}, b: {type: integer, format: storage, minimum: 1048576, maximum: 1048576}, c: {type: integer, format: storage, minimum: 2, maximum: 2}}}}
    base: {f: "a 1m\nb 1MB\nc 2b\n"}
  expected:
    files: {f: "a 1m\nb 1MB\nc 2b\n"}

- name: unit-that-redis-lacks
  inputs:
    constraint: {format: redis, schema: {properties: {maxmemory: {type: integer, format: storage}}}}
    base: {f: "maxmemory 1tb\n"}
  expected:
    error: schema

- name: boolean-that-redis-lacks
  inputs:
    constraint: {format: redis, schema: {properties: {appendonly: {type: boolean}}}}
    base: {f: "appendonly on\n"}
  expected:
    error: schema

- name: empty-update-is-a-value
  inputs:
    constraint: {format: redis}
    base: {f: "requirepass x\n"}
    updates: {f: {requirepass: "", "loadmodule /a.so": ""}}
  expected:
    files: {f: "requirepass \"\"\nloadmodule /a.so \n"}

- name: older-name-is-renamed-by-two-updates
  inputs:
    constraint: {format: redis}
    base: {f: "slaveof a 1\n"}
    updates: {f: {slaveof: null, replicaof: "a 1"}}
  expected:
    files: {f: "replicaof a 1\n"}

- name: update-without-the-master
  inputs:
    constraint: {format: redis}
    base: {f: "sentinel monitor shop 192.0.2.1 6379 2\n"}
    updates: {f: {"sentinel down-after-milliseconds": "5000"}}
  expected:
    error: constraint

- name: update-for-another-master
  inputs:
    constraint: {format: redis}
    base: {f: "sentinel monitor shop 192.0.2.1 6379 2\n"}
    updates: {f: {"sentinel down-after-milliseconds shpo": "5000"}}
  expected:
    error: constraint

- name: update-without-the-user
  inputs:
    constraint: {format: redis}
    base: {f: ""}
    updates: {f: {user: ""}}
  expected:
    error: constraint

- name: setting-stays-after-the-overlays-include
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "maxmemory 1gb\nport 1\n"}
    overlay: {f: "port 2\ninclude /a\nmaxmemory 2gb\n"}
  expected:
    files: {f: "port 2\ninclude /a\nmaxmemory 2gb\n"}

- name: one-include-is-removed
  inputs:
    constraint: {format: redis}
    base: {f: "include /a\ninclude /b\n"}
    updates: {f: {"include /a": null}}
  expected:
    files: {f: "include /b\n"}

- name: directive-alone-is-no-yes
  inputs:
    constraint: {format: redis, schema: {properties: {appendonly: {type: boolean}}}}
    base: {f: "appendonly\n"}
  expected:
    error: schema

- name: update-without-a-name
  inputs:
    constraint: {format: redis}
    base: {f: ""}
    updates: {f: {"": ""}}
  expected:
    error: constraint

- name: setting-on-both-sides-of-an-include-ends-after-it
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "port 1\n"}
    overlay: {f: "port 2\ninclude /a\nport 3\n"}
  expected:
    files: {f: "include /a\nport 2\nport 3\n"}
