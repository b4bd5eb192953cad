# Edits on which seatrial and a real server once differed, cut down from the runs of suites/servers.
# The format is that of config-merge.yaml.
cases:
# mariadbd takes the last line of all its groups, which is 3.
- name: overlay-returns-to-its-first-group
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {my.cnf: ""}
    overlay: {my.cnf: "[mysqld]\nwait_timeout=1\n[mariadbd]\nwait_timeout=2\n[mysqld]\nwait_timeout=3\n"}
  expected:
    files: {my.cnf: "[mariadbd]\nwait_timeout=2\n[mysqld]\nwait_timeout=1\nwait_timeout=3\n"}

# The overlay alone gives 2, though the base has that line's group and lacks the other.
- name: add-keeps-the-winner-after-a-versions-group
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {my.cnf: "[mysqldump]\n[mysqld]\n"}
    overlay: {my.cnf: "[mariadb-10.11]\nwait_timeout=1\n[mysqld]\nwait_timeout=2\n"}
  expected:
    files: {my.cnf: "[mysqldump]\n[mysqld]\n[mariadb-10.11]\nwait_timeout=1\n[mysqld]\nwait_timeout=2\n"}

# MariaDB 10.11 makes 10 of the overlay. Its first line is not the base's, so it keeps nothing out.
- name: add-takes-a-versions-own-value-too
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: add
    base: {my.cnf: ""}
    overlay: {my.cnf: "[mysqld]\nexpire_logs_days=7\n[mariadb-10.11]\nexpire_logs_days=10\n"}
  expected:
    files: {my.cnf: "[mysqld]\nexpire_logs_days=7\n[mariadb-10.11]\nexpire_logs_days=10\n"}

# If the base's line stayed, mariadbd would have both flags.
- name: patch-replaces-the-flags-of-another-group
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {my.cnf: "[client-server]\noptimizer-switch=index_merge=off\n"}
    overlay: {my.cnf: "[mysqld]\noptimizer_switch=mrr=on\n"}
  expected:
    files: {my.cnf: "[client-server]\n[mysqld]\noptimizer_switch=mrr=on\n"}

- name: update-replaces-the-flags-of-a-versions-group
  inputs:
    constraint: {format: ini, section: mysqld}
    base: {my.cnf: "[mariadb-10.11]\noptimizer_switch=index_merge=off\n"}
    updates: {my.cnf: {optimizer-switch: mrr=on}}
  expected:
    files: {my.cnf: "[mariadb-10.11]\n[mysqld]\noptimizer-switch=mrr=on\n"}

# No group's own value changes, but MariaDB 10.11 goes from ANSI_QUOTES to TRADITIONAL.
- name: immutable-overtakes-a-versions-group
  inputs:
    constraint: {format: ini, section: mysqld, immutable: [sql_mode]}
    policy: patch
    base: {my.cnf: "[mysqld]\nsql_mode=TRADITIONAL\n[mariadb-10.11]\nsql_mode=ANSI_QUOTES\n"}
    overlay: {my.cnf: "[mysqld]\nsql_mode=TRADITIONAL\n"}
    previous: {my.cnf: "[mysqld]\nsql_mode=TRADITIONAL\n[mariadb-10.11]\nsql_mode=ANSI_QUOTES\n"}
  expected:
    error: immutable

# mariadbd reads both groups as one, so it would still ignore sys if the base's line stayed.
- name: patch-in-the-server-group-replaces-the-list
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {my.cnf: "[mysqld]\nbinlog_ignore_db=sys\n"}
    overlay: {my.cnf: "[server]\nbinlog_ignore_db=mysql\n"}
  expected:
    files: {my.cnf: "[mysqld]\n[server]\nbinlog_ignore_db=mysql\n"}

# The other cases hold the limits that docs/reference/line-formats.md names.

# MariaDB 10.11 ignores both databases, and other versions only sys.
- name: patch-in-a-versions-group-leaves-the-general-list
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {my.cnf: "[mysqld]\nbinlog_ignore_db=sys\n"}
    overlay: {my.cnf: "[mariadb-10.11]\nbinlog_ignore_db=mysql\n"}
  expected:
    files: {my.cnf: "[mysqld]\nbinlog_ignore_db=sys\n[mariadb-10.11]\nbinlog_ignore_db=mysql\n"}

# mariadbd would load c.so first from the overlay alone.
- name: list-in-two-groups-takes-the-bases-order
  inputs:
    constraint: {format: ini, section: mysqld}
    policy: patch
    base: {my.cnf: "[client]\n[mysqld]\n"}
    overlay: {my.cnf: "[client-server]\nplugin-load-add=c.so\n[mysqld]\nplugin-load-add=a.so\n"}
  expected:
    files: {my.cnf: "[client]\n[mysqld]\nplugin-load-add=a.so\n[client-server]\nplugin-load-add=c.so\n"}

# To PHP the carriage return is part of the value.
- name: php-value-takes-the-files-line-endings
  inputs:
    constraint: {format: php-ini}
    policy: patch
    base: {php.ini: "user_agent = a\r\n"}
    overlay: {php.ini: "user_agent = \"one\ntwo\"\n"}
  expected:
    files: {php.ini: "user_agent = \"one\r\ntwo\"\r\n"}

# PHP reads the previous value as "A ".
- name: php-space-at-the-end-of-the-file-is-no-change
  inputs:
    constraint: {format: php-ini, immutable: [session.name]}
    base: {php.ini: "session.name = A\n"}
    previous: {php.ini: "session.name = A "}
  expected:
    action: none

# Sentinel passes over an empty line, so it has the password in the previous file and none in the new one.
- name: sentinel-empty-password-is-the-last-value
  inputs:
    constraint: {format: redis}
    base: {sentinel.conf: "sentinel sentinel-pass \"\"\n"}
    previous: {sentinel.conf: "sentinel sentinel-pass secret\nsentinel sentinel-pass \"\"\n"}
  expected:
    action: none
