# Config templates, overlays and updates. docs/reference/case-formats.md describes the format.
cases:
- name: none-takes-the-overlay-alone
  inputs:
    constraint: {format: properties}
    base: {a.conf: "x=1\nw=2\n", b.conf: "z=3\n"}
    overlay: {a.conf: "x=9\n"}
  expected:
    files: {a.conf: "x=9\n"}

- name: replace-swaps-whole-files
  inputs:
    constraint: {format: properties}
    policy: replace
    base: {a.conf: "x=1\nw=2\n", b.conf: "z=3\n"}
    overlay: {a.conf: "x=9\n", c.conf: "k=4\n"}
  expected:
    files: {a.conf: "x=9\n", b.conf: "z=3\n", c.conf: "k=4\n"}

- name: patch-keeps-files-it-does-not-touch
  inputs:
    constraint: {format: properties, keys: [postgresql.conf]}
    policy: patch
    base:
      postgresql.conf: "listen_addresses = '*'\nmax_connections = '100'\n"
      pg_hba.conf: "local all all trust\n"
    overlay:
      postgresql.conf: "max_connections='500'\n"
      start.sh: "exec postgres\n"
  expected:
    files:
      postgresql.conf: "listen_addresses = '*'\nmax_connections = '500'\n"
      pg_hba.conf: "local all all trust\n"
      start.sh: "exec postgres\n"

- name: ini-patch-edits-in-place
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base:
      my.cnf: |
        # tuned by hand
        [mysqld]
        skip-name-resolve
        max_connections = 100  # per node
        port=3306

        [client]
        port=3306
        !includedir /etc/mysql/conf.d/
    overlay:
      my.cnf: |
        [mysqld]
        max-connections=500
        skip-log-bin
  expected:
    files:
      my.cnf: |
        # tuned by hand
        [mysqld]
        skip-name-resolve
        max_connections = 500  # per node
        port=3306
        skip-log-bin

        [client]
        port=3306
        !includedir /etc/mysql/conf.d/

- name: add-sets-only-what-is-missing
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {my.cnf: "[mysqld]\nport=3306\nsql_mode=\n"}
    overlay: {my.cnf: "[mysqld]\nport=4000\nsql_mode=ANSI\nwait_timeout=60\n[client]\nport=4000\n"}
  expected:
    files: {my.cnf: "[mysqld]\nport=3306\nsql_mode=\nwait_timeout=60\n[client]\nport=4000\n"}

- name: redis-save-lines-are-one-parameter
  inputs:
    constraint: {format: redis}
    policy: patch
    base:
      redis.conf: |
        # snapshots
        save 900 1
        save 300 10
        maxmemory 1gb
        save 60 10000
    overlay:
      redis.conf: |
        save 3600 1
        save 120 50
        appendonly yes
  expected:
    files:
      redis.conf: |
        # snapshots
        save 3600 1
        save 120 50
        maxmemory 1gb
        appendonly yes

- name: yaml-keeps-case-types-and-comments
  inputs:
    constraint: {format: yaml}
    policy: patch
    base:
      mongod.conf: |
        # network
        net:
          port: 27017
          bindIp: [localhost, db]
        storage:
          directoryPerDB: false
          engine: wiredTiger
    overlay:
      mongod.conf: |
        storage:
          directoryPerDB: true
          engine: null
        net:
          bindIp: [all]
          maxIncomingConnections: 1000000
  expected:
    parsed:
      mongod.conf:
        net: {port: 27017, bindIp: [all], maxIncomingConnections: 1000000}
        storage: {directoryPerDB: true}
    contains:
      mongod.conf: ["# network", port, bindIp, "maxIncomingConnections: 1000000", storage]

- name: json-keeps-every-digit
  inputs:
    constraint: {format: json}
    policy: patch
    base: {app.json: '{"nodeId": 9007199254740993, "Limits": {"maxBytes": 1, "ratio": 0.5}}'}
    overlay: {app.json: '{"Limits": {"maxBytes": 9223372036854775807}}'}
  expected:
    parsed:
      app.json: {nodeId: 9007199254740993, Limits: {maxBytes: 9223372036854775807, ratio: 0.5}}
    contains:
      app.json: ["9007199254740993", "9223372036854775807"]

- name: toml-tables-merge
  inputs:
    constraint: {format: toml}
    policy: patch
    base: {app.toml: "# storage\n[store]\nPath = \"/data\"\nthreads = 2\n"}
    overlay: {app.toml: "[store]\nthreads = 8\n[log]\nlevels = [\"warn\", \"error\"]\n"}
  expected:
    parsed:
      app.toml: {store: {Path: /data, threads: 8}, log: {levels: [warn, error]}}
    contains:
      app.toml: ["# storage", Path, threads, levels]

- name: dotenv-updates-set-and-delete
  inputs:
    constraint: {format: dotenv}
    base: {app.env: "# paths\nexport HOME_DIR=/srv\nCACHE=\"$HOME_DIR/cache\"\nDEBUG=1\n"}
    updates: {app.env: {HOME_DIR: /opt, DEBUG: null, ABSENT: null, Mode: fast}}
  expected:
    files: {app.env: "# paths\nexport HOME_DIR=/opt\nCACHE=\"$HOME_DIR/cache\"\nMode=fast\n"}

- name: templates-render-integers-and-empty-files
  inputs:
    constraint: {format: properties}
    values: {cluster: {metadata: {name: shop}}, componentResource: {memorySize: 1073741824}}
    base:
      a.conf: "name={{ .cluster.metadata.name }}\nmemory={{ .componentResource.memorySize }}\nhalf={{ div .componentResource.memorySize 2 }}\n"
      b.conf: ""
  expected:
    files: {a.conf: "name=shop\nmemory=1073741824\nhalf=536870912\n", b.conf: ""}

- name: schema-rejects-out-of-range
  inputs:
    constraint:
      format: ini
      section: mysqld
      schema: {type: object, properties: {max_connections: {type: integer, minimum: 1, maximum: 100000}}}
    policy: patch
    base: {my.cnf: "[mysqld]\nmax_connections=100\n"}
    overlay: {my.cnf: "[mysqld]\nmax_connections=0\n"}
  expected:
    error: schema

- name: dynamic-change-reloads
  inputs:
    constraint: {format: redis, static: [port], dynamic: [maxmemory], immutable: [dir]}
    policy: patch
    previous: {redis.conf: "port 6379\ndir /data\nmaxmemory 1gb\n"}
    base: {redis.conf: "port 6379\ndir /data\nmaxmemory 1gb\n"}
    overlay: {redis.conf: "dir /data\nmaxmemory 2gb\n"}
  expected:
    files: {redis.conf: "port 6379\ndir /data\nmaxmemory 2gb\n"}
    action: reload

- name: immutable-update-is-an-error
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    previous: {my.cnf: "[mysqld]\ndatadir=/data\n"}
    base: {my.cnf: "[mysqld]\ndatadir=/data\n"}
    updates: {my.cnf: {datadir: /other}}
  expected:
    error: immutable

- name: unknown-policy
  inputs:
    constraint: {format: properties}
    policy: merge
    base: {a.conf: "x=1\n"}
    overlay: {a.conf: "x=2\n"}
  expected:
    error: policy
