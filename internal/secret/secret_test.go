package secret_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/secret"
)

func TestNames(t *testing.T) {
	for name := range strings.FieldsSeq(`CLIENT_SECRET DB_PASS MYSQL_PWD PGPASSWORD clientSecret client-secret dbPassword2 --db-pass
		requirepass masterauth API_KEY apiKey APIKey AWS_SECRET_ACCESS_KEY SECRET_KEY_BASE client-key-data licenseToken bmc_password
		spring.datasource.password RABBITMQ_ERLANG_COOKIE REDISCLI_AUTH ssl.keystore.passphrase password.txt rootpw example.com/token`) {
		if !secret.Is(name, "Hunter-2") {
			t.Errorf("%s is not seen as a secret", name)
		}
	}
	for name := range strings.FieldsSeq(`secretName secretKeyRef passwordFile DB_PASSWORD_FILE BYPASS proxy_pass topologyKey key
		imagePullSecrets peerCASecret serverSecret existingSecret ETCD_INITIAL_CLUSTER_TOKEN --initial-cluster-token tokenTTL
		password_encryption AWS_ACCESS_KEY_ID publicKey sshAuthorizedKeys checksum/secret auth compass passwordKey OLDPWD`) {
		if secret.Is(name, "db-tls") {
			t.Errorf("%s is seen as a secret", name)
		}
	}
	for name := range strings.FieldsSeq(`AUTH_SECRET JWT_TOKEN_SECRET REDISCLI_AUTH DB_PASSWORD_PRIMARY DB_PASS_RO PASSWORD_FOR_APP
		CLIENT_SECRET_GOOGLE API_KEY_MAPS`) {
		if !secret.Is(name, "hunter2") {
			t.Errorf("%s is not seen as a secret when its value reads like a name", name)
		}
	}
	for name := range strings.FieldsSeq(`TLS_SECRET DB_PASSWORD_SECRET DB_PASSWORD_FILE_RO PASSWORD_MIN_LENGTH DB_PASSWORD_POLICY API_KEY_HEADER
		SECRET_MOUNT PASS_THROUGH AWS_SECRET_REGION AWS_SECRET_ID ETCD_AUTH LICENSE`) {
		if secret.Is(name, "db-tls") {
			t.Errorf("%s is seen as a secret", name)
		}
	}
	NewWithT(t).Expect(secret.Is("VAULT_SECRET_ID", "6a174c20-f6de-a53c-74d2-6018fcceff64")).To(BeTrue())
	for name, value := range map[string]string{
		"automountServiceAccountToken": "false", "MYSQL_ALLOW_EMPTY_PASSWORD": "yes", "PWD": "/work", "DB_PASS": "$(FROM_SECRET)",
		"token": "${TOKEN}", "password": "{{ .password }}", "private_key": "/etc/tls/key.pem", "max_tokens": "4096", "secret": "",
	} {
		if secret.Is(name, value) {
			t.Errorf("%s=%s is seen as a secret", name, value)
		}
	}
	NewWithT(t).Expect(secret.Is("STRIPE_KEY", "rk4Hq9Zp2LmX7vTc1B")).To(BeTrue())
}

// In these texts, each secret stands between « and ».
var texts = []string{
	"postgres://app:«p@ss/w0rd»@db:5432/app?sslmode=disable", "redis://:«hunter2»@cache", "amqp://a:«12345»@x,amqp://b:«other»@y",
	"app:«hunter2»@tcp(db:3306)/app", "jdbc:mysql://db/app?user=app&password=«hunter2»&ssl=true",
	"host=db password=«hunter2» dbname=app", "password=«hunter2» dbname=app", "Server=db;Pwd=«hunter2»;User Id=app",
	"port 6379\r\nrequirepass «hunter2»\r\nmasterauth \"«two words»\"\r\n", "user alice on >«hunter2» ~* +@all", "sentinel auth-pass main «hunter2»",
	"[client]\npassword = «two words» # why\nuser = app", "\ufeffpassword=«a#b;c»\n", "db.password: «hunter»\n", "export DB_PASS='«hunter2»'\n",
	"auth:\n  password: «hunter2»\n  user: app", "token: |\n  «one\n  two»\nport: 1", "{user: app, password: «hunter2»}", "# password = «old»",
	`{"user":"app","clientSecret":"«hun\"ter»","port":1}`, `{"password": «123456», "a": 1}`, "password = \"\"\"«\na\nb»\"\"\"\n",
	"vault {\n  token = <<EOT\n«abc»\nEOT\n}", `tokens = [«"a", "b"»]`,
	"<db><user>app</user><password>«hunter2»</password></db>", `<db password="«hunter2»" user="app"/>`, "<password><![CDATA[«a<b»]]></password>",
	`<property name="db.password" value="«hunter2»"/>`, "<name>fs.secret.key</name>\n<value>«hunter2»</value>", `<entry key="password">«hunter2»</entry>`,
	"- name: DB_PASS\n  value: «hunter2»\n", `[{"name":"DB_PASS","value":"«hunter2»"}]`, `{Name:DB_PASS Value:«hunter2» ValueFrom:nil}`,
	"-----BEGIN RSA PRIVATE KEY-----\n«MIIE\nabcd»\n-----END RSA PRIVATE KEY-----\n", "-----BEGIN PRIVATE KEY-----\n«MIIE»",
	"run --password «hunter2» --port 1", "run --api-key=«hunter2» --port 1", "mysql -uroot -p«hunter2» app", "redis-cli -a «hunter2» ping",
	"curl -u admin:«hunter2» http://x", "PGPASSWORD=«hunter2» psql -h db", `["--password","«hunter2»"]`, "java -Ddb.password=«hunter2» -jar x",
	"CREATE USER a IDENTIFIED BY '«hunter2»';", "ALTER ROLE a PASSWORD '«hunter2»'", `curl -H "Authorization: Bearer «abc.def»"`,
	`spec.password: Invalid value: "«hunter2»": too short`, `"msg"="login" "password"="«hunter2»"`, `got "port 1\nrequirepass «hunter2»\n"`,
	`"error"="bad {\"token\":\"«hunter2»\"}"`, "login failed, password: «hunter2»",
	"password:\n  «hunter2»\nport: 1", "passwords:\n«- a\n- b»\nport: 1", "password: \"«two\n  lines»\"", "password=«a\\\n  b»\nport=1",
	"password = «{a}b»", "password: «[a»", "password=«//a»", `requirepass «a"b»`, "Server=db;Password={«a;b»}", "app:«hunter2»@db:5432/app",
	`<p value="«hunter2»" name="password"/>`, `{default_pass, <<"«hunter2»">>}`, "*:5432:*:app:«hunter2»", `{"kind":"Secret","data":{"a":"«eA==»"}}`,
	"kind: ConfigMap\ndata:\n  a: b\n---\nkind: Secret\nstringData:\n  a: |\n    «b: c\n    d»\n  e: '«f»'\ntype: Opaque\n",
	"machine db login app password «hunter2»", "user admin insecure-password «hunter2»", "  stats auth admin:«hunter2»", "redis://«hunter2»@cache:6379",
	"mongosh -u app -p «hunter2» db", "sshpass -p «hunter2» ssh -p 22 x", "ipmitool -U admin -P «hunter2» power on", "curl -uadmin:«hunter2» x",
	"rabbitmqctl add_user app «hunter2»", "define('DB_PASSWORD', '«hunter2»');", `{password, "«hunter2»"}`,
	"ENV DB_PASS «hunter2»\nENV PORT 1", "- value: «hunter2»\n  name: DB_PASS", "- name: DB_PASS\n  # why\n  value: «two words»\n- name: A\n  value: b c",
	"postgres://app:«12/hunter2»@db", "mysql://app:«?hunter2»@db", "amqp://app:«it's»@db", "- name: DB_PASS\n  value: |\n    «hunter2»\n- name: A",
	"postgres://db:5432/app?user=me@example.com", "spec.auth.password: field is immutable", "spec.token: must not be empty",
	"passwords:\n- name: a\n", `"password": {"name": "db"}`, "app:1.2@sha256:abc",

	"http://db:5432/a@b", "image: registry:5000/app@sha256:abc", "postgres://app:$(DB_PASS)@db", "run --password-file /etc/pw --no-password db",
	`secret "db" not found`, `Secret "db"`, "reading the token: not found", "proxy_pass http://backend;", "run --password=$(DB_PASS) --user 1000:1000",
	"password:\n  secretKeyRef: {name: db, key: password}", "-----BEGIN CERTIFICATE-----\nMIIE\n-----END CERTIFICATE-----",
	`update Secret "db-password": 409 conflict`, "db-token-0: Pending, with no reason given", "data[password]: wanted [redacted], got [another value]",
	`<string>"password": <[]uint8 | len:10>"[redacted]"`, "requirepass [another value]", "spec.password: Required value", "requirepass {{ .password }}", "the password is too short", "token expired", "topologyKey: kubernetes.io/hostname",
}

func TestSecretsInTexts(t *testing.T) {
	for _, want := range texts {
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		if got := new(secret.Known).Rewrite("", text, func(s string) string { return "«" + s + "»" }); got != want {
			t.Errorf("wanted %q\n   got %q", want, got)
		}
		hidden := regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(want, secret.Mark)
		if again := secret.Text(hidden); again != hidden {
			t.Errorf("hidden once %q, and twice %q", hidden, again)
		}
	}
}

func FuzzFindStaysWithinTheText(f *testing.F) {
	for _, text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := new(secret.Known).Rewrite("", text, func(s string) string { return s }); got != text {
			t.Errorf("%q became %q", text, got)
		}
		var known secret.Known
		known.Add(text[len(text)/2:])
		known.Text(text)
	})
}

func TestArguments(t *testing.T) {
	for _, want := range [][]string{
		{"run", "--password", "«two words»", "--token=«a b»", "--port", "1"},
		{"/bin/mysql", "-p«hunter2»"}, {"redis-cli", "-a", "«hunter2»"}, {"curl", "-u", "admin:«hunter2»"},
		{"mongosh", "-p", "«hunter2»"}, {"ssh", "-p", "2222"},
		{"sh", "-c", "run --password «hunter2»"},
		{"ssh", "-p22", "-a", "x", "--no-password", "db", "--password", "--verbose", "--token", "$(TOKEN)"},
	} {
		args := strings.Split(strings.NewReplacer("«", "", "»", "").Replace(strings.Join(want, "\x00")), "\x00")
		NewWithT(t).Expect(secret.Args(args, func(s string) string { return "«" + s + "»" })).To(Equal(want))
	}
}

func TestAKnownSecretIsHiddenInAnyForm(t *testing.T) {
	const token = "LEAKq8Zr+T0p/Yw3Kd7Vn2Xc5Bm9Hs4Jf6Lg1"
	var known secret.Known
	known.Add(token)
	for text, want := range map[string]string{
		"x" + token + "y":                 "x[redacted]y",
		token[:20]:                        "[redacted]",
		"a=" + token[:7] + "…":            "a=[redacted]…",
		`"...` + token[9:20] + `..."`:     `"...[redacted]..."`,
		url.QueryEscape(token):            "[redacted]",
		fmt.Sprintf("%d", []byte(token)):  "[[redacted]]",
		fmt.Sprintf("%x", token):          "[redacted]",
		fmt.Sprintf("%#v", []byte(token)): "[]byte{[redacted]}",
		base64.StdEncoding.EncodeToString([]byte("me:" + token + "!")): "[redacted]",
	} {
		NewWithT(t).Expect(known.Text(text)).To(Equal(want))
	}
}

func TestNamesThatSpellASecretStayReadable(t *testing.T) {
	var known secret.Known
	known.AddData("username", "rabbitmq")
	known.AddData("host", "queue-server")
	known.AddData("port", "5672")
	known.Keep("queue-server-0")
	known.Keep("login")
	const names = `rabbitmq.com/version labels[rabbitmq] my-rabbitmq Pod "queue-server-0" port 5672 "secret"="login" `
	NewWithT(t).Expect(known.Text(names + `"rabbitmq" at queue-server.`)).To(Equal(names + `"[redacted]" at [redacted].`))
}

func TestAKeyThatNoObjectHasStaysReadable(t *testing.T) {
	var known secret.Known
	known.AddData("username", "elasticsearch")
	known.AddData("cluster", "my-cluster")
	known.Add("hunter-2")
	for _, key := range []string{
		"elasticsearch.k8s.elastic.co/cluster-name", `"example.com/my-cluster"`, "spec.my-cluster.size: Required value", "labels[my-cluster]",
		`{"elasticsearch": "x"}`, "to have key\n    <string>: elasticsearch", `the keys ["a","my-cluster"]`,
	} {
		NewWithT(t).Expect(known.Text(key)).To(Equal(key))
	}
	for _, text := range []string{"as my-cluster.", "app/my-cluster", `["my-cluster"]`, `{"my-cluster"}`, "https://example.com/my-cluster", "example.com/hunter-2"} {
		NewWithT(t).Expect(known.Text(text)).To(ContainSubstring(secret.Mark))
	}
}

func TestShortValuesAndShortLinesAreHidden(t *testing.T) {
	var known secret.Known
	known.AddData("code", "x7Kq")
	known.AddData("pin", "4711")
	known.AddData("conf", "a: one\n\nb: two\n")
	for text, want := range map[string]string{
		"got x7Kq":                        "got [redacted]",
		fmt.Sprintf("%d", []byte("4711")): "[redacted]",
		"x:\n  a: one\n  b: two\nc: 3":    "x:\n  [redacted]\nc: 3",
		`"x:\n\ta: one\n\n\tb: two\n"`:    `"x:\n\t[redacted]\n"`,
		"a: one\nc: 3":                    "a: one\nc: 3",
	} {
		NewWithT(t).Expect(known.Text(text)).To(Equal(want))
	}
}
