# Edits to ini, properties, dotenv and redis files. The format is that of config-merge.yaml.
cases:
- name: ini-comment-marks-inside-values
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a=1 ; c\nb=2\nc=\"x # y\"  # z\n"}
    overlay: {f: "a=\"a.so;b.so\"\nb=p#w\nc=3 # gone\n"}
  expected:
    files: {f: "a=\"a.so;b.so\" ; c\nb=p#w\nc=3  # z\n"}

- name: ini-apostrophe-is-no-quote
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a=it's # it's fine\n"}
    overlay: {f: "a=2\n"}
  expected:
    files: {f: "a=2 # it's fine\n"}

- name: ini-empty-value-before-a-comment
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a= # c\nb = # c\nc=1 # c\n"}
    overlay: {f: "a=1\nb=2\nc=\n"}
  expected:
    files: {f: "a=1 # c\nb = 2 # c\nc= # c\n"}

- name: ini-value-that-would-become-a-comment
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a = 1\n"}
    overlay: {f: "a=#x\n"}
  expected:
    files: {f: "a=#x\n"}

- name: ini-valueless-on-either-side
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a # c\nb = 1 # c\n"}
    overlay: {f: "a = 1\nb\n"}
  expected:
    files: {f: "a = 1\nb\n"}

- name: ini-repeated-keys
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[s]\nr=1\nx=1\n# c\nr=2\no = 1\n"}
    overlay: {f: "[s]\no=2\nr=3\no=3 # k\n"}
  expected:
    files: {f: "[s]\nr=3\nx=1\n# c\no=2\no=3 # k\n"}

- name: ini-keys-are-case-sensitive
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a=1\n"}
    overlay: {f: "A=2\n"}
  expected:
    files: {f: "a=1\nA=2\n"}

- name: ini-all-sections-merge
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {f: "[mysqld]\na=1\n\n# next\n[client]\na=1\n"}
    overlay: {f: "[new]\n# c\nn=1\n[client]\na=2\n[mysqld]\n  b = 2 # c\n[empty]\n"}
  expected:
    files: {f: "[mysqld]\na=1\n  b = 2 # c\n\n# next\n[client]\na=2\n[new]\nn=1\n"}

- name: ini-section-in-two-places
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[s]\na=1\n[t]\n[s]\nb=1\n# c\n"}
    overlay: {f: "[s]\na=2\nc=1\n[t]\nd=1\n"}
  expected:
    files: {f: "[s]\na=2\n[t]\nd=1\n[s]\nb=1\nc=1\n# c\n"}

- name: ini-keys-before-any-section
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[s]\na=1\n"}
    overlay: {f: "g=1\n"}
  expected:
    files: {f: "g=1\n[s]\na=1\n"}

- name: ini-includes
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[s]\na=1\n!include /a\n"}
    overlay: {f: "!includedir /b\n[s]\n!include /a\nb=1\n[t]\nc=1\n"}
  expected:
    files: {f: "[s]\na=1\nb=1\n!include /a\n[t]\nc=1\n!includedir /b\n"}

- name: ini-final-newline-added-before-appending
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "[s]\na=1"}
    overlay: {f: "[s]\nb=2"}
  expected:
    files: {f: "[s]\na=1\nb=2\n"}

- name: ini-final-newline-left-alone
  inputs:
    constraint: {format: ini}
    policy: patch
    base: {f: "a=1"}
    overlay: {f: "a=2\n"}
  expected:
    files: {f: "a=2"}

- name: ini-add-counts-valueless-as-present
  inputs:
    constraint: {format: ini}
    policy: add
    base: {f: "skip-x\n"}
    overlay: {f: "skip_x=0\nr=1\nr=2\n"}
  expected:
    files: {f: "skip-x\nr=1\nr=2\n"}

- name: ini-update-names
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\nmax-x = 1 # c\nv.len=1\n[other]\np=1\n"}
    updates: {f: {max_x: "\"2\"", v.len: "2", w.new: "3", other.p: "2", other.q: "3", client.port: "1"}}
  expected:
    files: {f: "[mysqld]\nmax-x = \"2\" # c\nv.len=2\nw.new=3\n[other]\np=2\nq=3\n[client]\nport=1\n"}

- name: ini-update-opens-the-section
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[client]\na=1\n"}
    updates: {f: {a: "2"}}
  expected:
    files: {f: "[client]\na=1\n[mysqld]\na=2\n"}

- name: ini-update-without-a-section
  inputs:
    constraint: {format: ini}
    base: {f: "[s]\na=1\n"}
    updates: {f: {s.a: "2", t.b: "1"}}
  expected:
    files: {f: "[s]\na=2\n[t]\nb=1\n"}

- name: ini-delete-every-occurrence
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {f: "[mysqld]\n# c\nr-r=1\nx=1\nr_r=2 # c\n[client]\nr-r=1\n"}
    updates: {f: {r_r: null, absent: null}}
  expected:
    files: {f: "[mysqld]\n# c\nx=1\n[client]\nr-r=1\n"}

- name: ini-update-repeated-and-valueless
  inputs:
    constraint: {format: ini}
    base: {f: "r = 1\nv\nr = 2\n"}
    updates: {f: {r: "3", v: "0"}}
  expected:
    files: {f: "r=3\nv=0\n"}

- name: ini-update-cannot-spell-the-name
  inputs:
    constraint: {format: ini}
    base: {f: ""}
    updates: {f: {"a=b": "1"}}
  expected:
    error: constraint

- name: ini-update-with-a-line-break
  inputs:
    constraint: {format: ini}
    base: {f: ""}
    updates: {f: {a: "1\nb"}}
  expected:
    error: constraint

- name: properties-update-with-a-line-break
  inputs:
    constraint: {format: properties}
    base: {f: ""}
    updates: {f: {a: "1\nb"}}
  expected:
    error: constraint

- name: dotenv-update-with-a-line-break
  inputs:
    constraint: {format: dotenv}
    base: {f: ""}
    updates: {f: {a: "1\nb"}}
  expected:
    error: constraint

- name: redis-update-with-a-line-break
  inputs:
    constraint: {format: redis}
    base: {f: ""}
    updates: {f: {a: "1\nb"}}
  expected:
    error: constraint

- name: properties-separators
  inputs:
    constraint: {format: properties}
    policy: patch
    base: {f: "a : 1\nb 2\nc\t=\t3\n! c=0\n"}
    overlay: {f: "a=x\nb:y\nc z\n"}
  expected:
    files: {f: "a : x\nb y\nc\t=\tz\n! c=0\n"}

- name: properties-have-no-trailing-comments
  inputs:
    constraint: {format: properties}
    policy: patch
    base: {f: "a=1 # c\n"}
    overlay: {f: "a=2\n"}
  expected:
    files: {f: "a=2\n"}

- name: properties-continuations
  inputs:
    constraint: {format: properties}
    policy: patch
    base: {f: "a = 1,\\\n  b=2\n# c\\\nc=1\nd=x\\\\\ne=1\n"}
    overlay: {f: "a=3\nc=4,\\\n  5\ne=2\nb=1\n"}
  expected:
    files: {f: "a = 3\n# c\\\nc=4,\\\n  5\nd=x\\\\\ne=2\nb=1\n"}

- name: properties-keys-are-flat
  inputs:
    constraint: {format: properties}
    policy: patch
    base: {f: "a.b=1\nk\\ k=1\n"}
    overlay: {f: "a.b.c=${a.b}\nA.b=2\nk\\u0020k=2\n"}
  expected:
    files: {f: "a.b=1\nk\\ k=2\na.b.c=${a.b}\nA.b=2\n"}

- name: properties-backslash-at-the-end
  inputs:
    constraint: {format: properties}
    policy: patch
    base: {f: "a=1\\"}
    overlay: {f: "b=2\n"}
  expected:
    files: {f: "a=1\\\n\nb=2\n"}

- name: properties-update-would-continue
  inputs:
    constraint: {format: properties}
    base: {f: "a=1\nb=2\n"}
    updates: {f: {a: "c:\\"}}
  expected:
    error: constraint

- name: props-plus-update
  inputs:
    constraint: {format: props-plus}
    base: {f: "a=1\n"}
    updates: {f: {a: "2", b: "'x'"}}
  expected:
    files: {f: "a=2\nb = 'x'\n"}

- name: props-ultra-update
  inputs:
    constraint: {format: props-ultra}
    base: {f: "a = 1\n"}
    updates: {f: {a: "2", b: x}}
  expected:
    files: {f: "a = 2\nb=x\n"}

- name: dotenv-patch
  inputs:
    constraint: {format: dotenv}
    policy: patch
    base: {f: "export A='x y' # c\nB=p#w\nexport=1\n"}
    overlay: {f: "A=$B\nexport B=2\nb=3\nexport C=4\nexport=2\n"}
  expected:
    files: {f: "export A=$B # c\nB=2\nexport=2\nb=3\nexport C=4\n"}

- name: redis-directives-ignore-case
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "MaxMemory   1gb\n"}
    overlay: {f: "maxmemory 2gb\n"}
  expected:
    files: {f: "MaxMemory   2gb\n"}

- name: redis-empty-string-is-a-value
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "save 1 2\nsave 3 4\nrequirepass \"a # b\"\n"}
    overlay: {f: "save \"\"\nrequirepass x#y\n"}
  expected:
    files: {f: "save \"\"\nrequirepass x#y\n"}

- name: redis-first-argument-names
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: "client-output-buffer-limit normal 0 0 0\nclient-output-buffer-limit pubsub 1 1 1\nuser a on\nloadmodule /a.so\nrename-command KEYS k\n"}
    overlay: {f: "client-output-buffer-limit pubsub 2 2 2\nuser A off\nloadmodule /b.so\nrename-command KEYS \"\"\n"}
  expected:
    files: {f: "client-output-buffer-limit normal 0 0 0\nclient-output-buffer-limit pubsub 2 2 2\nuser a on\nloadmodule /a.so\nrename-command KEYS \"\"\nuser A off\nloadmodule /b.so\n"}

- name: redis-updates
  inputs:
    constraint: {format: redis}
    base: {f: "save 1 2\n# c\nsave 3 4\nuser a on\nuser b on\nPORT 1\n"}
    updates: {f: {save: "5 6", "user a": null, "user b": "off", port: "2", dir: "/d"}}
  expected:
    files: {f: "save 5 6\n# c\nuser b off\nPORT 2\ndir /d\n"}

- name: redis-new-repeated-lines-stay-together
  inputs:
    constraint: {format: redis}
    policy: patch
    base: {f: ""}
    overlay: {f: "save 1 2\nport 1\nsave 3 4\n"}
  expected:
    files: {f: "save 1 2\nsave 3 4\nport 1\n"}

- name: redis-unclosed-quote
  inputs:
    constraint: {format: redis}
    base: {f: "dir \"/a\n"}
  expected:
    error: parse

- name: redis-quote-in-a-comment
  inputs:
    constraint: {format: redis}
    base: {f: "# don't\ndir '/a\\'b'\n"}
  expected:
    files: {f: "# don't\ndir '/a\\'b'\n"}
