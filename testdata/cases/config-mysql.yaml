# Option files, as MySQL and MariaDB read them. The format is that of config-merge.yaml.
cases:
- name: hash-needs-no-space
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {port: {type: integer, minimum: 3307, maximum: 3307}}}}
    base: {f: "[mysqld]\nport=3307#main\n"}
  expected:
    files: {f: "[mysqld]\nport=3307#main\n"}

- name: hash-in-quotes-is-data
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {a: {enum: ["x\"#y"]}}}}
    base: {f: "[mysqld]\na=\"x\\\"#y\" # c\n"}
  expected:
    files: {f: "[mysqld]\na=\"x\\\"#y\" # c\n"}

- name: semicolon-is-data
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\ninit_connect=SET a=0\n"}
    overlay: {f: "[mysqld]\ninit_connect=SET a=1 ; SET b=2\n"}
  expected:
    files: {f: "[mysqld]\ninit_connect=SET a=1 ; SET b=2\n"}

- name: change-after-a-semicolon-counts
  inputs:
    constraint: {format: ini, section: mysqld}
    previous: {f: "[mysqld]\no=a=1 ; b=3\n"}
    base: {f: "[mysqld]\no=a=1 ; b=2\n"}
  expected:
    action: restart

- name: escapes-are-spelling
  inputs:
    constraint: {format: ini, section: mysqld}
    previous: {f: "[mysqld]\na=\"x y\\\\q\"\n"}
    base: {f: "[mysqld]\na=x\\sy\\q\n"}
  expected:
    action: none

- name: update-with-a-hash-gets-quotes
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\na=1\n"}
    updates: {f: {a: "p#\"w", b: "2 # why"}}
  expected:
    files: {f: "[mysqld]\na=\"p#\\\"w\"\nb=2 # why\n"}

- name: case-does-not-count
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[MySQLd]\nPort=1\n"}
    overlay: {f: "[mysqld]\nport=2\nb=1\n"}
  expected:
    files: {f: "[MySQLd]\nPort=2\nb=1\n"}

- name: loose-is-the-same-option
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nloose-x=1\n"}
    overlay: {f: "[mysqld]\nx=2\n"}
  expected:
    files: {f: "[mysqld]\nloose-x=2\n"}

- name: immutable-as-loose
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[mysqld]\nloose_datadir=/b\n"}
  expected:
    error: immutable

- name: immutable-as-other-case
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[MYSQLD]\nDataDir=/b\n"}
  expected:
    error: immutable

- name: immutable-as-switch
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[mysqld]\nloose-skip-datadir\n"}
  expected:
    error: immutable

- name: immutable-as-server-group
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[server]\ndatadir=/b\n"}
  expected:
    error: immutable

- name: immutable-as-mariadb-group
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[mariadb]\ndatadir=/b\n"}
  expected:
    error: immutable

- name: immutable-as-group-of-one-version
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/a\n"}
    overlay: {f: "[mysqld-8.0]\ndatadir=/b\n"}
  expected:
    error: immutable

- name: immutable-listed-with-a-switch
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [skip-log-bin]}
    previous: {f: "[mysqld]\nskip-log-bin\n"}
    base: {f: "[mysqld]\nlog-bin=b\n"}
  expected:
    error: immutable

- name: immutable-in-a-client-group-is-another
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [port]}
    previous: {f: "[mysqld]\nport=1\n[client]\nport=2\n"}
    base: {f: "[mysqld]\nport=1\n[client]\nport=3\n"}
  expected:
    action: restart

- name: overridden-line-is-no-change
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/x\n[server]\nloose-datadir=/a\n"}
  expected:
    action: none

- name: switch-replaces-the-value
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nlog-bin=b # c\n"}
    overlay: {f: "[mysqld]\nskip-log-bin\n"}
  expected:
    files: {f: "[mysqld]\nskip-log-bin\n"}

- name: value-replaces-the-switch
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nskip-local-infile=1\n"}
    overlay: {f: "[mysqld]\nlocal-infile=1\n"}
  expected:
    files: {f: "[mysqld]\nlocal-infile=1\n"}

- name: switch-counts-as-present
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld]\ndisable-log-bin\n"}
    overlay: {f: "[mysqld]\nlog-bin=b\n"}
  expected:
    files: {f: "[mysqld]\ndisable-log-bin\n"}

- name: switch-is-validated
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {local_infile: {type: boolean, enum: [true]}}}}
    base: {f: "[mysqld]\nskip-local-infile\n"}
  expected:
    error: schema

- name: schema-may-name-the-switch
  inputs:
    constraint: {format: ini, section: mysqld, schema: {additionalProperties: false, properties: {skip_log_bin: {type: boolean, enum: [true]}, skip_name_resolve: {type: boolean}}}}
    base: {f: "[mysqld]\nskip-log-bin\nskip-name-resolve\n"}
  expected:
    files: {f: "[mysqld]\nskip-log-bin\nskip-name-resolve\n"}

- name: removing-a-switch-leaves-the-value
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nskip-log-bin\nlog-bin=b\n"}
    updates: {f: {skip-log-bin: null}}
  expected:
    files: {f: "[mysqld]\nlog-bin=b\n"}

- name: removal-takes-every-spelling
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nloose-x=1\nskip-x\n[server]\nX=2\n[mysqld-8.0]\nx=3\n[client]\nx=4\n"}
    updates: {f: {x: null}}
  expected:
    files: {f: "[mysqld]\n[server]\n[mysqld-8.0]\n[client]\nx=4\n"}

- name: later-group-does-not-undo-an-update
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nport=1\n[mariadb]\nport=2\n"}
    updates: {f: {port: "3"}}
  expected:
    files: {f: "[mysqld]\n[mariadb]\nport=2\n[mysqld]\nport=3\n"}

- name: later-group-does-not-undo-a-new-option
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\na=1\n[mysqld-8.0]\nport=2\n"}
    overlay: {f: "[mysqld]\nport=3\n"}
  expected:
    files: {f: "[mysqld]\na=1\n[mysqld-8.0]\nport=2\n[mysqld]\nport=3\n"}

- name: earlier-group-stays
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[server]\nport=1\n[mysqld]\nport=2\n"}
    updates: {f: {port: "3"}}
  expected:
    files: {f: "[server]\nport=1\n[mysqld]\nport=3\n"}

- name: overlay-may-set-both-groups
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nport=1\n[mariadb]\nport=2\n"}
    overlay: {f: "[mysqld]\nport=3\n[mariadb]\nport=4\n"}
  expected:
    files: {f: "[mysqld]\nport=3\n[mariadb]\nport=4\n"}

- name: add-finds-the-option-in-another-group
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[server]\nport=1\n[mysqld]\n"}
    overlay: {f: "[mysqld]\nport=2\n"}
  expected:
    files: {f: "[server]\nport=1\n[mysqld]\n"}

- name: schema-reaches-the-other-groups
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {port: {type: integer}}}}
    base: {f: "[mysqld]\n[server]\nport=x\n"}
  expected:
    error: schema

- name: last-line-after-an-include-stays-last
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\na=1\n!include /x\na=2\n"}
    updates: {f: {a: "3"}}
  expected:
    files: {f: "[mysqld]\n!include /x\na=3\n"}

- name: add-appends-to-keys-that-add-up
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld]\nplugin-load-add=a.so\nreplicate-do-db=x\n"}
    overlay: {f: "[mysqld]\nplugin_load_add=b.so\nplugin-load-add=\"a.so\"\nreplicate-do-db=x\n"}
  expected:
    files: {f: "[mysqld]\nplugin-load-add=a.so\nreplicate-do-db=x\nplugin_load_add=b.so\n"}

- name: add-leaves-an-instrument-as-it-is
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld]\nperformance-schema-instrument=a=ON\n"}
    overlay: {f: "[mysqld]\nperformance-schema-instrument=a=OFF\n"}
  expected:
    files: {f: "[mysqld]\nperformance-schema-instrument=a=ON\n"}

- name: patch-replaces-keys-that-add-up
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nbinlog-do-db=a\n[server]\nbinlog-do-db=b\n"}
    overlay: {f: "[mysqld]\nbinlog-do-db=c\n"}
  expected:
    files: {f: "[mysqld]\nbinlog-do-db=c\n[server]\n"}

- name: every-line-of-flags-counts
  inputs:
    constraint: {format: ini, section: mysqld}
    previous: {f: "[mysqld]\noptimizer_switch=a=off\noptimizer_switch=b=on\n"}
    base: {f: "[mysqld]\noptimizer_switch=a=on\noptimizer_switch=b=on\n"}
  expected:
    action: restart

- name: option-before-any-group
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\n"}
    overlay: {f: "port=1\n"}
  expected:
    error: parse

- name: option-before-any-group-without-a-section
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[mysqld]\n"}
    overlay: {f: "port=1\n"}
  expected:
    error: parse

- name: space-before-a-group
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[ mysqld]\nport=1\n"}
  expected:
    error: parse

- name: byte-order-mark-is-dropped
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "\uFEFF[mysqld]\r\na=1\r\n"}
  expected:
    files: {f: "[mysqld]\r\na=1\r\n"}

- name: overlay-for-the-server-group-alone
  inputs:
    constraint: {format: ini}
    policy: add
    base: {f: "[mysqld]\nport=1\n"}
    overlay: {f: "[Server]\nPORT=2\n"}
  expected:
    files: {f: "[mysqld]\nport=1\n"}

- name: other-programs-keep-their-names
  inputs:
    constraint: {format: ini, section: server}
    policy: patch
    base: {f: "[server]\nenable_gzip = false\nA = 1\n"}
    overlay: {f: "[server]\ngzip = 1\na = 2\n"}
  expected:
    files: {f: "[server]\nenable_gzip = false\nA = 1\ngzip = 1\na = 2\n"}

- name: last-line-of-the-overlay-wins-across-groups
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: ""}
    overlay: {f: "[mysqld]\na=1\n[mariadbd]\na=2\n[mysqld]\na=3\n"}
  expected:
    files: {f: "[mariadbd]\na=2\n[mysqld]\na=1\na=3\n"}

- name: add-takes-an-option-in-all-of-the-overlays-groups
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld]\n"}
    overlay: {f: "[mariadb-10.11]\na=1\n[mysqld]\na=2\n"}
  expected:
    files: {f: "[mysqld]\n[mariadb-10.11]\na=1\n[mysqld]\na=2\n"}

- name: update-replaces-flags-in-every-group
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[server]\noptimizer-switch=a=off\n"}
    updates: {f: {optimizer_switch: b=on}}
  expected:
    files: {f: "[server]\n[mysqld]\noptimizer_switch=b=on\n"}

- name: spelling-is-renamed-by-two-updates
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nloose-x=1\n"}
    updates: {f: {loose-x: null, X: "1"}}
  expected:
    files: {f: "[mysqld]\nX=1\n"}

- name: two-updates-for-one-option
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\n"}
    updates: {f: {loose-x: "2", x: "1"}}
  expected:
    error: constraint

- name: update-brings-its-comment-once
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nport=2 # main\n"}
    updates: {f: {port: "2 # main"}}
  expected:
    files: {f: "[mysqld]\nport=2 # main\n"}

- name: option-without-an-equals-sign
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nport 1\n"}
  expected:
    error: parse

- name: immutable-name-in-another-case
  inputs:
    constraint: {format: ini, section: client, immutable: [Port]}
    previous: {f: "[client]\nPort=1\n"}
    base: {f: "[client]\nPort=2\n"}
  expected:
    error: immutable

- name: immutable-with-the-plugin-prefix
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [plugin_innodb_x]}
    previous: {f: "[mysqld]\ninnodb_x=1\n"}
    base: {f: "[mysqld]\ninnodb_x=2\n"}
  expected:
    error: immutable

- name: immutable-when-the-groups-change-order
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [datadir]}
    policy: patch
    previous: {f: "[mysqld]\ndatadir=/a\n[mariadb-10.11]\ndatadir=/b\n"}
    base: {f: "[mysqld]\ndatadir=/a\n[mariadb-10.11]\ndatadir=/b\n"}
    overlay: {f: "[mysqld]\ndatadir=/a\n"}
  expected:
    error: immutable

- name: immutable-for-a-section-of-one-version
  inputs:
    constraint: {format: ini, section: "mysqld-8.0", immutable: [datadir]}
    previous: {f: "[mysqld]\ndatadir=/a\n"}
    base: {f: "[mysqld]\ndatadir=/b\n"}
  expected:
    error: immutable

- name: immutable-group
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [client]}
    previous: {f: "[client]\nport=1\n"}
    base: {f: "[client]\nport=2\n"}
  expected:
    error: immutable

- name: immutable-include
  inputs:
    constraint: {format: ini, section: mysqld, immutable: ["!includedir /x"]}
    previous: {f: "[mysqld]\n"}
    base: {f: "[mysqld]\n!includedir /x\n"}
  expected:
    error: immutable

- name: list-of-one-version-leaves-the-general-one
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nbinlog-do-db=a\n"}
    overlay: {f: "[mysqld-5.7]\nbinlog-do-db=b\n"}
  expected:
    files: {f: "[mysqld]\nbinlog-do-db=a\n[mysqld-5.7]\nbinlog-do-db=b\n"}

- name: add-gives-the-other-versions-a-value
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld-5.7]\na=5\n"}
    overlay: {f: "[mysqld]\na=500\n"}
  expected:
    files: {f: "[mysqld-5.7]\n[mysqld]\na=500\n[mysqld-5.7]\na=5\n"}

- name: new-plugin-load-goes-first
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {f: "[mysqld]\nplugin-load-add=a.so\n"}
    overlay: {f: "[mysqld]\nplugin-load=b.so\n"}
  expected:
    files: {f: "[mysqld]\nplugin-load=b.so\nplugin-load-add=a.so\n"}

- name: plugin-load-voids-what-was-added
  inputs:
    constraint: {format: ini, section: mysqld}
    previous: {f: "[mysqld]\nplugin-load=b.so\nplugin-load-add=a.so\n"}
    base: {f: "[mysqld]\nplugin-load-add=a.so\nplugin-load=b.so\n"}
  expected:
    action: restart

- name: clients-read-client-server
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[client]\nsocket=/a\n[client-server]\nsocket=/b\n"}
    updates: {f: {client.socket: "/c"}}
  expected:
    files: {f: "[client]\n[client-server]\nsocket=/b\n[client]\nsocket=/c\n"}

- name: immutable-of-the-clients
  inputs:
    constraint: {format: ini, section: mysqld, immutable: ["client.port"]}
    previous: {f: "[client-server]\nport=1\n"}
    base: {f: "[client-server]\nport=2\n"}
  expected:
    error: immutable

- name: yes-is-no-boolean
  inputs:
    constraint: {format: ini, section: mysqld, schema: {properties: {read_only: {type: boolean}}}}
    base: {f: "[mysqld]\nread_only=yes\n"}
  expected:
    error: schema

- name: value-is-not-the-switch
  inputs:
    constraint: {format: ini, section: mysqld, schema: {not: {required: [skip-log-bin]}}}
    base: {f: "[mysqld]\nlog_bin=b\n"}
  expected:
    files: {f: "[mysqld]\nlog_bin=b\n"}

- name: one-line-of-a-list-is-removed
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nplugin-load-add=a.so\nplugin-load-add=b.so\n!include /x.cnf\n"}
    updates: {f: {"plugin-load-add=a.so": null, "!include /x.cnf": null}}
  expected:
    files: {f: "[mysqld]\nplugin-load-add=b.so\n"}

- name: group-with-a-dash-for-an-underscore
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\n[mysqld_safe]\n"}
    updates: {f: {mysqld-safe.nice: "1"}}
  expected:
    files: {f: "[mysqld]\n[mysqld_safe]\nnice=1\n"}

- name: other-programs-keep-their-comments
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[security]\npassword = ab#1 ; c\nloose_ends=1\n"}
    overlay: {f: "[security]\npassword=cd#2\nends=2\n"}
  expected:
    files: {f: "[security]\npassword = cd#2 ; c\nloose_ends=1\nends=2\n"}

- name: a-section-named-after-the-server-is-not-its-own
  inputs:
    constraint: {format: ini, immutable: ["DEFAULT.banTime"]}
    previous: {f: "[mysqld-auth]\n[DEFAULT]\nbanTime=1\n"}
    base: {f: "[mysqld-auth]\n[DEFAULT]\nbanTime=2\n"}
  expected:
    error: immutable

- name: both-sides-are-read-alike
  inputs:
    constraint: {format: ini, section: server, immutable: [datadir]}
    previous: {f: "[server]\ndatadir=/a\n"}
    base: {f: "[server]\ndatadir=/a\n[mariadb]\n"}
  expected:
    action: none

- name: list-in-another-of-the-servers-groups-is-replaced
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\nbinlog_ignore_db=a\n"}
    overlay: {f: "[server]\nbinlog_ignore_db=b\n"}
  expected:
    files: {f: "[mysqld]\n[server]\nbinlog_ignore_db=b\n"}
