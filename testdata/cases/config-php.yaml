# php.ini, as PHP reads it. The format is that of config-merge.yaml.
cases:
- name: sections-are-titles
  inputs:
    constraint: {format: php-ini}
    base: {f: "[PHP]\nengine = On\n[Session]\nsession.name = A\n"}
    updates: {f: {session.name: B}}
  expected:
    files: {f: "[PHP]\nengine = On\n[Session]\nsession.name = B\n"}

- name: overlay-section-does-not-count
  inputs:
    constraint: {format: php-ini}
    policy: patch
    base: {f: "[Date]\ndate.timezone = UTC;c\n"}
    overlay: {f: "[PHP]\ndate.timezone=\"CET\"\nx=1\n"}
  expected:
    files: {f: "[Date]\ndate.timezone = \"CET\";c\nx=1\n"}

- name: last-line-wins
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: integer}}}}
    previous: {f: "a=2\n"}
    base: {f: "a = x\n[s]\na = 2\n"}
  expected:
    action: none

- name: words-compare-by-meaning
  inputs:
    constraint: {format: php-ini}
    previous: {f: "a = 1\nb =\n"}
    base: {f: "a = On\nb = None\n"}
  expected:
    action: none

- name: quoted-word-is-text
  inputs:
    constraint: {format: php-ini}
    previous: {f: "a = On\n"}
    base: {f: "a = \"On\"\n"}
  expected:
    action: restart

- name: hash-is-data
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {enum: ["x#y"]}}}}
    base: {f: "a = x#y ; c\n# note\n"}
  expected:
    files: {f: "a = x#y ; c\n# note\n"}

- name: strings
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {enum: ["x;\"y z;"]}, b: {enum: ["C:\\d\\"]}}}}
    base: {f: "a = \"x;\\\"\" y 'z;'\nb = \"C:\\d\\\"\n"}
  expected:
    files: {f: "a = \"x;\\\"\" y 'z;'\nb = \"C:\\d\\\"\n"}

- name: value-over-several-lines
  inputs:
    constraint: {format: php-ini}
    policy: patch
    base: {f: "a = \"x\nb = 1\"\nc = 1\n"}
    overlay: {f: "b = 2\na = 3\n"}
  expected:
    files: {f: "a = 3\nc = 1\nb = 2\n"}

- name: extensions-stay
  inputs:
    constraint: {format: php-ini}
    policy: patch
    base: {f: "extension=gd.so\n"}
    overlay: {f: "extension=redis\nextension=gd\n"}
  expected:
    files: {f: "extension=gd.so\nextension=redis\n"}

- name: arrays-add-up
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: array, minItems: 2}}}}
    policy: add
    base: {f: "a[] = 1\n"}
    overlay: {f: "a[] = 2\n"}
  expected:
    files: {f: "a[] = 1\na[] = 2\n"}

- name: new-setting-stays-out-of-a-path
  inputs:
    constraint: {format: php-ini}
    base: {f: "[PATH=/x]\na = 1\n[PHP]\nb = 1\n"}
    updates: {f: {b: "2", "path=/x/.a": "3"}}
  expected:
    files: {f: "b = 2\n[PATH=/x]\na = 3\n[PHP]\nb = 1\n"}

- name: overlay-brings-a-host
  inputs:
    constraint: {format: php-ini}
    policy: patch
    base: {f: "a = 1\n"}
    overlay: {f: "a = 2\n[HOST=shop.test]\na = 3\n"}
  expected:
    files: {f: "a = 2\n[HOST=shop.test]\na = 3\n"}

- name: immutable-for-a-path
  inputs:
    constraint: {format: php-ini, immutable: [a]}
    previous: {f: "a = 1\n"}
    base: {f: "a = 1\n[PATH=/x]\na = 2\n"}
  expected:
    error: immutable

- name: update-for-a-path-that-is-not-there
  inputs:
    constraint: {format: php-ini}
    base: {f: ""}
    updates: {f: {"PATH=/x.a": "1"}}
  expected:
    error: constraint

- name: updates-get-quotes-where-they-need-them
  inputs:
    constraint: {format: php-ini}
    base: {f: ""}
    updates: {f: {a: "tcp://c?w=1", b: "x;y", c: "a&b", d: "E_ALL & ~E_NOTICE", e: "\"x y\"", f: "turn on", g: "${HOME}/x", h: "Off"}}
  expected:
    files: {f: "a = \"tcp://c?w=1\"\nb = \"x;y\"\nc = \"a&b\"\nd = E_ALL & ~E_NOTICE\ne = \"x y\"\nf = \"turn on\"\ng = ${HOME}/x\nh = Off\n"}

- name: expression-passes-the-schema
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: integer}, b: {type: integer}}}}
    base: {f: "a = E_ALL & ~8\nb = ${N}\n"}
  expected:
    files: {f: "a = E_ALL & ~8\nb = ${N}\n"}

- name: sizes
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: integer, format: storage, minimum: 134217728, maximum: 134217728}, b: {type: integer, minimum: 16384, maximum: 16384}, c: {type: integer, format: storage, minimum: -1, maximum: -1}}}}
    base: {f: "a = 128M\nb = 0x10k\nc = -1\n"}
  expected:
    files: {f: "a = 128M\nb = 0x10k\nc = -1\n"}

- name: size-with-a-b
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: integer, format: storage}}}}
    base: {f: "a = 128MB\n"}
  expected:
    error: schema

- name: equals-sign
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = x=y\n"}
  expected:
    error: parse

- name: operator
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = hi!\n"}
  expected:
    error: parse

- name: reserved-word
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = x on\n"}
  expected:
    error: parse

- name: unclosed-quote
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = \"x\nb = 1\n"}
  expected:
    error: parse

- name: apostrophe
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = it's\n"}
  expected:
    error: parse

- name: dollar-at-the-end
  inputs:
    constraint: {format: php-ini}
    base: {f: "a = x$\nb = 1\n"}
  expected:
    error: parse

- name: hash-comment-with-brackets
  inputs:
    constraint: {format: php-ini}
    base: {f: "# see (1)\n"}
  expected:
    error: parse

- name: reserved-name
  inputs:
    constraint: {format: php-ini}
    base: {f: "yes = 1\n"}
  expected:
    error: parse

- name: closed-schema-sees-an-expression
  inputs:
    constraint: {format: php-ini, schema: {additionalProperties: false}}
    base: {f: "other = E_ALL\n"}
  expected:
    error: schema

- name: value-after-an-expression-is-checked
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {type: boolean, enum: [false]}}}}
    base: {f: "a = ${X}\n[PATH=/a]\na = On\n"}
  expected:
    error: schema

- name: name-with-a-section
  inputs:
    constraint: {format: php-ini}
    base: {f: "[PHP]\nmemory_limit = 1M\n"}
    updates: {f: {PHP.memory_limit: "1G"}}
  expected:
    error: constraint

- name: dotted-name-with-a-section
  inputs:
    constraint: {format: php-ini}
    base: {f: "[Session]\nsession.name = A\n"}
    updates: {f: {Session.session.name: B}}
  expected:
    error: constraint

- name: none-is-nothing
  inputs:
    constraint: {format: php-ini, schema: {properties: {a: {enum: [None]}}}}
    base: {f: "a = None\n"}
  expected:
    error: schema

- name: same-site-none-gets-quotes
  inputs:
    constraint: {format: php-ini}
    base: {f: ""}
    updates: {f: {session.cookie_samesite: None}}
  expected:
    files: {f: "session.cookie_samesite = \"None\"\n"}

- name: removal-takes-an-array-or-one-extension
  inputs:
    constraint: {format: php-ini}
    base: {f: "a[x] = 1\na[] = 2\nextension=gd.so\nextension=zip\n"}
    updates: {f: {a: null, "extension=gd": null}}
  expected:
    files: {f: "extension=zip\n"}

- name: removal-for-a-similar-extension
  inputs:
    constraint: {format: php-ini}
    base: {f: "mysqli.allow_persistent = On\n"}
    updates: {f: {mysql.allow_persistent: null}}
  expected:
    files: {f: "mysqli.allow_persistent = On\n"}
