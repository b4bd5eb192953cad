package secret_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/secret"
)

var (
	unmark = strings.NewReplacer("«", "", "»", "").Replace
	marks  = regexp.MustCompile(`(?s)«.*?»`)
)

func enclose(s string) string { return "«" + s + "»" }

func TestVariables(t *testing.T) {
	for variable := range strings.FieldsSeq(`SERVER_SECRET=«hunter» KEYSTORE_SECRET=«hunter» REGISTRY_SECRET=«hunter» CONFIG_SECRET=«hunter»
		DB_CREDENTIALS=«hunter» BASIC_AUTH=«hunter» TOKEN_GITHUB=«hunter» SECRET_JWT=«hunter» PASS_DB=«hunter» CI_TOKEN_GITLAB=«hunter»
		PROXY_PASS=«hunter» MEMCACHED_PASS=«hunter» PROXY_PASS=http://app:«hunter»@backend
		HTTP_PROXY=«user:hunter@proxy:3128» https_proxy=«user:hunter@proxy» HTTP_PROXY=http://user:«hunter»@proxy:3128
		ETCDCTL_USER=«root:hunter» CONN=scott/«hunter»@db:1521/orcl DB_PASSWORD=«/hunter2zz/x»
		APP_DBPW=«hunter» FERNET_KEY=«hunter» RELEASE_COOKIE=«hunter» URL=oracle://u:«12/hunter»@h

		TLS_SECRET=db-tls IMAGE_PULL_SECRET=regcred SECRET_NAME=db SECRET_NAMESPACE=db SECRET_MOUNT=creds TOKEN_AUDIENCE=vault TOKEN_REFRESH=30s
		TOKEN_BUCKET=100 GOOGLE_APPLICATION_CREDENTIALS=/gcp/key.json DB_PASSWORD=/run/secrets/db DB_PASSWORD=$(FROM_SECRET) SSH_KEY=/keys/id
		PROXY_PASS=http://backend MEMCACHED_PASS=cache:11211 HTTP_PROXY=proxy:3128 NO_PROXY=a,b DB_USER=app RUN_AS_USER=app:staff
		APP_USER=1000:1000 ADMIN_USER=system:serviceaccount:a:b ETCDCTL_USER=root:$(PASSWORD) HTTP_PROXY=user:$(PASSWORD)@proxy:3128
		serverSecret=db-tls tlsSecret=/a/b registrySecret=regcred credentials=db`) {
		name, value, _ := strings.Cut(variable, "=")
		if got := new(secret.Known).Rewrite(name, unmark(value), enclose); got != value {
			t.Errorf("%s: wanted %s, got %s", name, value, got)
		}
		if got := new(secret.Known).Rewrite("", "export "+unmark(variable), enclose); got != "export "+variable {
			t.Errorf("wanted export %s, got %s", variable, got)
		}
	}
}

func TestOnlyAShellExpandsABareDollar(t *testing.T) {
	g := NewWithT(t)
	g.Expect(new(secret.Known).Rewrite("DB_PASSWORD", "$HUNTER2ZZ", enclose)).To(Equal("«$HUNTER2ZZ»"))
	g.Expect(secret.Text("- name: DB_PASSWORD\n  value: $HUNTER2ZZ\n")).NotTo(ContainSubstring("HUNTER"))
	const script = "DB_PASSWORD=$FROM_ENV run --token $TOKEN; mysql -p$PASSWORD"
	g.Expect(secret.Text(script)).To(Equal(script))

	var known secret.Known
	known.AddData("password", "$HUNTER2ZZ")
	known.AddData("token", "/hunter2zz/x")
	g.Expect(known.Hide("a $HUNTER2ZZ b /hunter2zz/x")).To(Equal("a [redacted] b [redacted]"))
}

func TestSpellingsPlainAndQuoted(t *testing.T) {
	for _, want := range []string{
		"mysql -u root \\\n  -p«hunter» -e x\n", "mysql -u root \\\r\n-p«hunter»\n", "redis-cli -h r \\\n -a «hunter» ping\n",
		"redis-cli -a \\\n\t«hunter»\n", "run \\\n  --password \\\n  «hunter» \\\n  --port 1\n", "curl \\\n-u admin:«hunter» x\n",
		"mongo -u a -p «hunter» db\n", "docker login -u a -p «hunter» r\n", "helm registry login r -p=«hunter»\n", "podman login -p«hunter2» r\n",
		"htpasswd -bc file app «hunter»\n", "openssl rsa -passin pass:«hunter» -in a\n", "echo root:«hunter» | chpasswd\n", "db.auth('a', '«hunter»')\n",
		"useradd -m -p «hunter» ops\n", "usermod -p '«two words»' ops\n", "echo «hunter» | sudo passwd --stdin ops\n", "echo ops:«hunter» | sudo chpasswd\n",
		"openssl passwd -6 -salt abc «hunter»\n", "H=$(mkpasswd -m sha-512 '«hunter»')\n",
		"useradd -m -p $(openssl passwd -1 «hunter») ops\n", "mkpasswd --method sha-512 --rounds 4096 «hunter»\n", "H=`mkpasswd «hunter»`\n",
		"chroot /mnt mkpasswd -msha-512 «hunter»\n", "echo «hunter» | mkpasswd -m sha-512 -s\n", "true\nopenssl passwd «hunter»\n",
		"printf '%s' «hunter» | passwd ops --stdin\n",
		"via user:«hunter»@proxy:3128\n", "scott/«hunter»@//db/orcl\n", "sqlplus -s scott/«hunter»@orcl\n", "db:6432:app:app:«hunter»\n", "*:*:*:app:«hunter»\n",
		"passwords:\n  admin: «hunter» # why\n  user: '«two words»'\n  long: |\n    «a: b»\nport: 1\n", "a:\n  api_keys:\n    ci:\n      value: «hunter»\n  b: c\n",
		"passwords: {admin: «hunter», app: «other»}\n", "{\"passwords\": {\n  \"admin\": \"«hunter»\"\n}, \"a\": \"b\"}", "password:\n  value: «hunter»\n", "token: {val: «hunter»}\n",
		"{\"password\":\n  \"«hunter»\"}", "{\n  \"token\" :\r\n\t\"«hunter»\",\n  \"a\": 1\n}", "{\"name\": \"DB_PASS\", \"value\":\n  \"«hunter»\"}",
		"proxy_set_header X-Api-Key «hunter»;\n", "location / { add_header X-Auth-Token \"«hunter»\" always; }\n", "http-request set-header X-Api-Key «hunter»\n",

		"mysql -u root \\\n  db; ssh -p22 x\n", "docker run --name mongo -p 27017:27017 mongo\n", "mongod -p 1\n", "mongo -port 1\n", "docker login --password-stdin r\n",
		"useradd -m -s /bin/bash ops && mkdir -p /home/x\n", "runcmd: [useradd ops, mkdir -p /home/x]\n", "usermod -p '!' root\n",
		"mkpasswd -m sha-512\n", "openssl passwd -6 -salt abc -stdin\n", "mkpasswd -m sha-512 2>/dev/null\n", "dnf install mkpasswd git\n",
		"# use openssl passwd to make one\n",
		"proxy_pass backend;\n", "memcached_pass cache;\n", "proxy_set_header Host example.com;\n", "proxy_set_header X-Api-Key $http_x_api_key;\n",
		"image: app:1.2@sha256:1234\n", "library/nginx@sha256:1234\n", "docker://app:1@sha256:12ab\n", "uses: actions/checkout@v4\n",
		"user:alice@example.com\n", "sip:alice@example.com:5060\n", "fe80:1:2:3:4\n", "12:30:45:00:01\n",
		"passwords:\n  admin:\n    secretKeyRef:\n      name: db\n      key: admin\n  existingSecret: db\n  minLength: 8\n", "tokens:\n  ttl: long\n",
		"secrets:\n  db: db-login\n", "\"password\":\n\"user\": app\n",
	} {
		quoted := strconv.Quote(want)
		for _, want := range []string{want, "got " + quoted} {
			if got := new(secret.Known).Rewrite("", unmark(want), enclose); got != want {
				t.Errorf("wanted %q\n   got %q", want, got)
			}
			if hidden := marks.ReplaceAllString(want, secret.Mark); secret.Text(hidden) != hidden {
				t.Errorf("hidden once %q, and twice %q", hidden, secret.Text(hidden))
			}
		}
	}
}

func TestPasswordsAmongArguments(t *testing.T) {
	for _, command := range []string{
		"mongo -u a -p «hunter»", "/usr/bin/docker login -p «hunter» r", "docker login -p=«hunter»", "run --password «$HUNTER2ZZ»", "htpasswd -b file app «hunter»",
		"openssl rsa -passin pass:«hunter»", "sqlplus scott/«hunter»@orcl", "docker run -p 80 login", "mongod -p 1", "docker run --name mongo -p 1:1",
		"useradd -p «hunter» ops", "useradd -p«hunter2» ops", "usermod -p ! root",
	} {
		NewWithT(t).Expect(secret.Args(strings.Fields(unmark(command)), enclose)).To(Equal(strings.Fields(command)))
	}
}

func TestURLPasswords(t *testing.T) {
	for _, text := range []string{
		"https://me:«hunter»@host/a", "https://me:«12,a\"b@c»@host", `{"a":"http://host:80","b":"https://me:«hunter»@host"}`, "oci://me:«hunter@app:v1»@sha256:12ab",

		"docker://nginx:1.25@sha256:12ab", `{"url":"http://host:8080","mail":"ops@example.com"}`, `"[\"http://host:8080\",\"ops@example.com\"]"`,
		"http://host:8080 or ops@example.com",
	} {
		if got, want := secret.URLPasswords(unmark(text)), marks.ReplaceAllString(text, secret.Mark); got != want {
			t.Errorf("wanted %s, got %s", want, got)
		}
	}
}
