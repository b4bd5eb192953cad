# XML lists that have keys, and XML names. The format is that of config-merge.yaml.
cases:
- name: hadoop-patch-changes-one-property
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>3</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>3</value></property>
        </configuration>

- name: hadoop-patch-one-against-one
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-patch-many-against-one
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
          <property><name>fs.a</name><value>5</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>5</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-patch-an-empty-configuration
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<configuration/>\n"}
    overlay:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-add-leaves-a-property-whole
  inputs:
    constraint: {format: xml}
    policy: add
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>fs.a</name><value>9</value><final>true</final></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-patch-keeps-everything-else
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <?xml version="1.0"?>
        <?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
        <configuration xmlns:xi="http://www.w3.org/2001/XInclude">
          <!-- copies of a block -->
          <property>
            <name> dfs.replication </name>
            <value>3</value>
            <final>true</final>
            <description>Three is usual.</description>
          </property>
          <xi:include href="mounts.xml"/>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>dfs.replication</name><value>2</value></property>
          <xi:include href="more.xml"/>
        </configuration>
  expected:
    files:
      f: |
        <?xml version="1.0"?>
        <?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
        <configuration xmlns:xi="http://www.w3.org/2001/XInclude">
          <!-- copies of a block -->
          <property>
            <name> dfs.replication </name>
            <value>2</value>
            <final>true</final>
            <description>Three is usual.</description>
          </property>
          <xi:include href="mounts.xml"/>
          <xi:include href="more.xml"/>
        </configuration>

- name: hadoop-patch-lifts-final
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>a</name><value>1</value><final>true</final></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property name="a" final="false"/>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>a</name><value>1</value><final>false</final></property>
        </configuration>

- name: hadoop-forms-mix
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property name="a" value="1"/>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>a</name><value>x&amp;y</value></property>
          <property name="dfs.b" value="4"/>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property name="a" value="x&amp;y"/>
          <property><name>dfs.b</name><value>4</value></property>
        </configuration>

- name: hadoop-blank-value
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>fs.a</name><value> </value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value> </value></property>
        </configuration>

- name: hadoop-new-value-has-no-white-space-around-it
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>a</name><value> 1 </value></property>
          <property><name>b</name><value> 1 </value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>a</name><value>2</value></property>
        </configuration>
    updates: {f: {"b": "2"}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>a</name><value>2</value></property>
          <property><name>b</name><value>2</value></property>
        </configuration>

- name: hadoop-repeated-name-becomes-one
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
          <property><name>fs.a</name><value>7</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><name>fs.a</name><value>8</value></property>
          <property><name>fs.a</name><value>9</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
          <property><name>fs.a</name><value>9</value></property>
        </configuration>

- name: hadoop-removal-takes-every-occurrence
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
          <property><name>fs.a</name><value>7</value></property>
        </configuration>
    updates: {f: {"fs.a": null, "absent.name": null}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-last-wins
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>fs.a</name><value>7</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>7</value></property>
        </configuration>
  expected:
    action: none

- name: hadoop-final-wins-over-a-later-one
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>a</name><value>1</value><final>true</final></property>
          <property><name>a</name><value>7</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>a</name><value>1</value><final>true</final></property>
        </configuration>
  expected:
    action: none

- name: hadoop-empty-value-overrides-nothing
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>fs.a</name><value></value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
        </configuration>
  expected:
    action: none

- name: hadoop-overlay-property-without-a-name
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property><value>3</value></property>
        </configuration>
  expected:
    error: parse

- name: hadoop-every-way-to-name-a-property
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>p.a</name><value>0</value></property>
          <property><name>p.b</name><value>0</value></property>
          <property><name>p.c</name><value>0</value></property>
          <property><name>p.d</name><value>0</value></property>
          <property><name>p.e</name><value>0</value></property>
        </configuration>
    updates: {f: {"p.a": "1", "configuration.p.b": "2", "configuration.property.p.c": "3", '"p.d"': "4", 'configuration.property."p.e".value': "5"}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>p.a</name><value>1</value></property>
          <property><name>p.b</name><value>2</value></property>
          <property><name>p.c</name><value>3</value></property>
          <property><name>p.d</name><value>4</value></property>
          <property><name>p.e</name><value>5</value></property>
        </configuration>

- name: hadoop-update-writes-a-property
  inputs:
    constraint: {format: xml}
    base: {f: "<configuration>\n</configuration>\n"}
    updates: {f: {"dfs.replication": "2", "configuration.a.b": "<"}}
  expected:
    files:
      f: |
        <configuration>
          <property>
            <name>a.b</name>
            <value>&lt;</value>
          </property>
          <property>
            <name>dfs.replication</name>
            <value>2</value>
          </property>
        </configuration>

- name: hadoop-longer-name-is-another-property
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {"dfs.b.max": "5", "configuration.property.dfs.b.name.dir": "/d"}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
          <property>
            <name>dfs.b.name.dir</name>
            <value>/d</value>
          </property>
          <property>
            <name>dfs.b.max</name>
            <value>5</value>
          </property>
        </configuration>

- name: hadoop-update-makes-a-property-final
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {'"dfs.b".final': "true"}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value><final>true</final></property>
        </configuration>

- name: hadoop-only-property-needs-no-name
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {"configuration.property.value": "3"}}
  expected:
    files:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>3</value></property>
        </configuration>

- name: hadoop-one-of-several-needs-its-name
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {"configuration.property.value": null}}
  expected:
    error: constraint

- name: hadoop-no-position
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {"configuration.property.0.value": null}}
  expected:
    error: constraint

- name: hadoop-remove-the-whole-list
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    updates: {f: {"configuration.property": null}}
  expected:
    files: {f: "<configuration>\n</configuration>\n"}

- name: hadoop-order-form-and-description-are-no-change
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value><description>x</description></property>
          <property name="fs.a" value="1"/>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    action: none

- name: hadoop-dynamic-by-name
  inputs:
    constraint: {format: xml, dynamic: ["fs.a", "configuration.dfs.b"]}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>5</value></property>
          <property><name>dfs.b</name><value>5</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    action: reload

- name: hadoop-name-does-not-stand-for-a-longer-one
  inputs:
    constraint: {format: xml, dynamic: ["dfs.b"]}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
          <property><name>dfs.b.max</name><value>5</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    action: restart

- name: hadoop-dynamic-as-a-list
  inputs:
    constraint: {format: xml, dynamic: ["configuration.property"]}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>5</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    action: reload

- name: hadoop-immutable-by-name
  inputs:
    constraint: {format: xml, immutable: ["fs.a"]}
    base:
      f: |
        <configuration>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    error: immutable

- name: hadoop-immutable-neighbour
  inputs:
    constraint: {format: xml, immutable: ["fs.a"]}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>3</value></property>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    action: restart

- name: hadoop-order-of-includes-counts
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <xi:include href="a.xml"/>
          <xi:include href="b.xml"/>
        </configuration>
    previous:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <xi:include href="b.xml"/>
          <xi:include href="a.xml"/>
        </configuration>
  expected:
    action: restart

- name: hadoop-schema-by-name
  inputs:
    constraint: {format: xml, schema: {additionalProperties: false, required: ["fs.a"], properties: {"fs.a": {type: "integer", maximum: 1}, "dfs.b": {type: "integer", maximum: 2}}}}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-schema-by-name-fails
  inputs:
    constraint: {format: xml, schema: {properties: {"dfs.b": {type: "integer", maximum: 1}}}}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    error: schema

- name: hadoop-schema-with-the-root-in-front
  inputs:
    constraint: {format: xml, schema: {properties: {"configuration.dfs.b": {type: "integer", maximum: 1}}}}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    error: schema

- name: hadoop-schema-as-a-list
  inputs:
    constraint: {format: xml, schema: {properties: {configuration: {additionalProperties: false, properties: {property: {type: "array", items: {properties: {value: {type: "integer", maximum: 2}}}}}}}}}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    files:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>

- name: hadoop-schema-as-a-list-fails
  inputs:
    constraint: {format: xml, schema: {properties: {configuration: {additionalProperties: false, properties: {property: {type: "array", items: {properties: {value: {type: "integer", maximum: 1}}}}}}}}}
    base:
      f: |
        <configuration>
          <property><name>fs.a</name><value>1</value></property>
          <property><name>dfs.b</name><value>2</value></property>
        </configuration>
  expected:
    error: schema

- name: logback-keeps-its-paths
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <configuration>
          <property name="dir" value="/a"/>
          <root level="info"/>
        </configuration>
    overlay:
      f: |
        <configuration>
          <property file="x.properties"/>
        </configuration>
    updates: {f: {"configuration.root.level": "warn", "configuration.jmx.on": "1", 'configuration.property."age"': "7"}}
  expected:
    parsed: {f: {configuration: {property: [{"@name": "dir", "@value": "/a"}, {"@file": "x.properties"}, {"@name": "age", "@value": "7"}], root: {"@level": "warn"}, jmx: {"on": "1"}}}}

- name: logback-name-needs-its-root
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <configuration>
          <root level="info"/>
        </configuration>
    updates: {f: {"root.level": null}}
  expected:
    error: constraint

- name: java-properties
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <properties>
          <entry key="a.b">1</entry>
          <entry key="c">2</entry>
        </properties>
    overlay:
      f: |
        <properties>
          <entry key="c">3</entry>
        </properties>
    updates: {f: {"a.b": "4", "d.e": "5"}}
  expected:
    files:
      f: |
        <properties>
          <entry key="a.b">4</entry>
          <entry key="c">3</entry>
          <entry key="d.e">5</entry>
        </properties>

- name: maven-servers-by-id
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<settings><servers><server><id>a</id><username>1</username></server><server><id>b</id><username>2</username></server></servers></settings>"}
    overlay: {f: "<settings><servers><server><id>b</id><username>3</username></server></servers></settings>"}
    updates: {f: {"settings.servers.server.a.username": "4", "settings.servers.server.c.username": "5", "settings.servers.server.gone": null}}
  expected:
    files: {f: "<settings><servers><server><id>a</id><username>4</username></server><server><id>b</id><username>3</username></server><server><id>c</id><username>5</username></server></servers></settings>"}

- name: maven-only-server-needs-no-id
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<settings><servers><server><id>a</id><username>1</username></server></servers></settings>"}
    overlay: {f: "<settings><servers><server><username>2</username></server></servers></settings>"}
    updates: {f: {"settings.servers.server.passphrase": "x"}}
  expected:
    files: {f: "<settings><servers><server><id>a</id><username>2</username><passphrase>x</passphrase></server></servers></settings>"}

- name: maven-order-of-mirrors-counts
  inputs:
    constraint: {format: xml}
    base: {f: "<settings><mirrors><mirror><id>a</id></mirror><mirror><id>b</id></mirror></mirrors></settings>"}
    previous: {f: "<settings><mirrors><mirror><id>b</id></mirror><mirror><id>a</id></mirror></mirrors></settings>"}
  expected:
    action: restart

- name: web-xml-parameters-stay-together
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <web-app>
          <context-param><param-name>a.b</param-name><param-value>1</param-value></context-param>
          <distributable/>
        </web-app>
    overlay:
      f: |
        <web-app>
          <context-param><param-name>c</param-name><param-value>2</param-value></context-param>
        </web-app>
    updates: {f: {"web-app.context-param.a.b": "3"}}
  expected:
    files:
      f: |
        <web-app>
          <context-param><param-name>a.b</param-name><param-value>3</param-value></context-param>
          <context-param><param-name>c</param-name><param-value>2</param-value></context-param>
          <distributable/>
        </web-app>

- name: web-xml-schema-by-name
  inputs:
    constraint: {format: xml, schema: {properties: {"web-app.context-param.b": {type: "integer", maximum: 5}}}}
    base:
      f: |
        <web-app>
          <context-param><param-name>a</param-name><param-value>1</param-value></context-param>
          <context-param><param-name>b</param-name><param-value>9</param-value></context-param>
        </web-app>
  expected:
    error: schema

- name: pairs-of-name-and-value
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <c>
          <param><name>a</name><value>1</value></param>
          <param><name>b</name><value>2</value></param>
        </c>
    overlay:
      f: |
        <c>
          <param><name>b</name><value>3</value></param>
        </c>
  expected:
    files:
      f: |
        <c>
          <param><name>a</name><value>1</value></param>
          <param><name>b</name><value>3</value></param>
        </c>

- name: hosts-are-replaced-whole
  inputs:
    constraint: {format: xml}
    policy: patch
    base:
      f: |
        <raft>
          <server><id>1</id><name>h1</name></server>
          <server><id>2</id><name>h2</name></server>
        </raft>
    overlay:
      f: |
        <raft>
          <server><id>3</id><name>h3</name></server>
        </raft>
  expected:
    files:
      f: |
        <raft>
          <server><id>3</id><name>h3</name></server>
        </raft>

- name: xml-removal-without-the-root
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"tmp": null}}
  expected:
    error: constraint

- name: xml-removal-under-another-root
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"client.tmp": null}}
  expected:
    error: constraint

- name: xml-removal-inside-a-list
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"server.h.p": null}}
  expected:
    error: constraint

- name: xml-removal-by-position
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"server.h[0]": null}}
  expected:
    error: constraint

- name: xml-removal-with-an-empty-part
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"server..tmp": null}}
  expected:
    error: constraint

- name: xml-removal-of-what-is-no-name
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"server.a b": null}}
  expected:
    error: constraint

- name: xml-removal-of-what-is-absent
  inputs:
    constraint: {format: xml}
    base:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>
    updates: {f: {"server.log.level": null}}
  expected:
    files:
      f: |
        <server>
          <tmp>/t</tmp>
          <h><p>1</p></h>
          <h><p>2</p></h>
        </server>

- name: xml-quoted-element
  inputs:
    constraint: {format: xml}
    base: {f: "<c/>"}
    updates: {f: {'c."a.b"': "1"}}
  expected:
    parsed: {f: {c: {"a.b": "1"}}}

- name: xml-mixed-endings
  inputs:
    constraint: {format: xml}
    base: {f: "<c>\r\n<a>1</a>\n</c>\n"}
    updates: {f: {"c.a": "2"}}
  expected:
    files: {f: "<c>\r\n<a>2</a>\n</c>\n"}

- name: xml-queues-merge-by-name
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<allocations><queue name=\"a\"><weight>1</weight></queue></allocations>"}
    overlay: {f: "<allocations><queue name=\"b\"><weight>2</weight></queue></allocations>"}
  expected:
    files: {f: "<allocations><queue name=\"a\"><weight>1</weight></queue><queue name=\"b\"><weight>2</weight></queue></allocations>"}

- name: xml-clickhouse-replaces-and-removes
  inputs:
    constraint: {format: xml}
    policy: patch
    base: {f: "<clickhouse><logger><log>/l</log></logger><users><u><password/></u></users></clickhouse>"}
    overlay: {f: "<clickhouse><logger replace=\"replace\"><console>1</console></logger><users><u><password remove=\"remove\"/><no_password/></u></users></clickhouse>"}
  expected:
    files: {f: "<clickhouse><logger replace=\"replace\"><console>1</console></logger><users><u><no_password/></u></users></clickhouse>"}

- name: xml-clickhouse-add-replaces-nothing
  inputs:
    constraint: {format: xml}
    policy: add
    base: {f: "<clickhouse><logger><log>/l</log></logger><users><u><password/></u></users></clickhouse>"}
    overlay: {f: "<clickhouse><logger replace=\"replace\"><console>1</console></logger><users><u><password remove=\"remove\"/><no_password/></u></users></clickhouse>"}
  expected:
    files: {f: "<clickhouse><logger><log>/l</log></logger><users><u><password/><no_password/></u></users></clickhouse>"}

- name: xml-schema-names-an-attribute-without-its-mark
  inputs:
    constraint: {format: xml, schema: {"properties": {"c.a.port": {"type": "integer"}}}}
    base: {f: "<c><a port=\"x\"/></c>"}
  expected:
    error: schema

- name: xml-schema-names-a-part-of-a-property
  inputs:
    constraint: {format: xml, schema: {"properties": {"\"a.b\".final": {"type": "boolean", "enum": [true]}}}}
    base: {f: "<configuration><property><name>a.b</name><value>1</value><final>false</final></property></configuration>"}
  expected:
    error: schema
