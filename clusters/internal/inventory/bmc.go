package inventory

import (
	"cmp"
	"encoding/base64"
	"net/netip"
)

// name identifies an object of a known kind.
type name struct{ namespace, name string }

// bmc is one of rufio's Machines, which says how to reach the BMC of a machine.
type bmc struct {
	name
	host value
	// consumer is the URL through which it is reached by RPC, if it is.
	consumer string
	secret   name
}

// login is the Secret of a BMC.
type login struct {
	name
	user, password value
}

type value struct {
	text string
	place
}

func nameOf(metadata cursor) name {
	return name{metadata.field("namespace").text(), metadata.field("name").text()}
}

func (o *Objects) addBMC(object cursor) {
	connection := object.field("spec", "connection")
	host := connection.field("host")
	b := bmc{name: nameOf(object.field("metadata")), host: value{host.text(), host.place()}, secret: nameOf(connection.field("authSecretRef"))}
	b.consumer = connection.field("providerOptions", "rpc", "consumerURL").text()
	b.secret.namespace = cmp.Or(b.secret.namespace, b.namespace)
	o.bmcs = append(o.bmcs, b)
}

func (o *Objects) addLogin(object cursor) {
	if object.field("sops").node != nil { // its values are encrypted, so the login is as unknown as with no Secret
		return
	}
	data, plain := object.field("data"), object.field("stringData")
	read := func(key string) value {
		if field := plain.field(key); field.node != nil {
			return value{field.text(), field.place()}
		}
		field := data.field(key)
		decoded, err := base64.StdEncoding.DecodeString(field.text())
		if err != nil {
			field.refuse("is not text in base64; encode it, or put it under stringData")
		}
		return value{string(decoded), field.place()}
	}
	if l := (login{nameOf(object.field("metadata")), read("username"), read("password")}); !object.broken {
		o.logins = append(o.logins, l)
	}
}

// SecretNames returns the names of the Secrets that the Machines refer to, less those that [Holds] knows by their form.
func (o *Objects) SecretNames() (names []string) {
	for _, b := range o.bmcs {
		if b.secret.name != "" && !loginName.MatchString(b.secret.name) {
			names = append(names, b.secret.name)
		}
	}
	return names
}

// index finds objects by name. A file that is applied with kubectl -n may leave its namespaces out,
// so a missing namespace matches any other.
type index[T any] struct {
	exact map[name]*T
	loose map[string]*T
}

func (x *index[T]) add(n name, object *T) {
	if x.exact == nil {
		x.exact, x.loose = map[name]*T{}, map[string]*T{}
	}
	x.exact[n], x.loose[n.name] = object, object
}

func (x *index[T]) find(n name) *T {
	switch {
	case n.name == "":
		return nil
	case n.namespace == "":
		return cmp.Or(x.exact[n], x.loose[n.name])
	}
	return cmp.Or(x.exact[n], x.exact[name{"", n.name}])
}

// Join gives each row the address and the login of its BMC, from whichever file has them. A row
// that then says all that a line of a CSV would say has no more need of its BMCRef.
func Join(files []*Objects) {
	var bmcs index[bmc]
	var logins index[login]
	for _, file := range files {
		for i := range file.bmcs {
			bmcs.add(file.bmcs[i].name, &file.bmcs[i])
		}
		for i := range file.logins {
			logins.add(file.logins[i].name, &file.logins[i])
		}
	}
	for _, file := range files {
		for i := range file.Rows {
			row := &file.Rows[i]
			if b := bmcs.find(name{file.namespaces[i], row.Machine.BMCRef}); b != nil {
				row.join(b, logins.find(b.secret))
			}
		}
	}
}

func (r *Row) join(b *bmc, l *login) {
	m := &r.Machine
	m.BMCIPAddress, r.cells = b.host.text, append(r.cells, cell{"bmc_ip", "", b.host.place})
	if m.BMCConsumerURL = b.consumer; l == nil {
		return
	}
	m.BMCUsername, m.BMCPassword = l.user.text, l.password.text
	r.cells = append(r.cells, cell{"bmc_username", "", l.user.place}, cell{"bmc_password", "", l.password.place})
	if _, err := netip.ParseAddr(m.BMCIPAddress); err == nil && m.BMCRef == "bmc-"+m.Hostname {
		m.BMCRef = ""
	}
}
