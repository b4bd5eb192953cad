package controllers_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework/match"
)

func value(name string, v any) fillers.Filler {
	return fillers.WithWorkload("db", fillers.WithConfigValue("conf", name, v))
}

func TestANewValueReloadsOrRolls(t *testing.T) {
	c, g := run(t, db(), template("ID={{ .id }}\nSTATIC={{ .sizes.static }}\nDYNAMIC={{ .DYNAMIC }}\n"),
		value("id", 9007199254740993), value("sizes", map[string]int{"static": 1}), value("DYNAMIC", "1"))
	const id = 9007199254740993 // a float would lose its last digit
	c.ConfigMap("db-conf").Should(holding(settings(id, 1, 1)))
	first := podOf(c)

	c.Update(value("DYNAMIC", "2"), value("unused", true))
	c.ConfigMap("db-conf").Should(holding(settings(id, 1, 2)))
	g.Expect(podOf(c)).To(Equal(first), "a reload")

	c.Update(value("sizes", map[string]int{"static": 2}))
	c.ConfigMap("db-conf").Should(holding(settings(id, 2, 2)))
	g.Expect(podOf(c)).NotTo(Equal(first), "a static parameter")

	c.Update(value("id", 2))
	dbOf(c).Should(report(v1alpha1.ReasonImmutable, "ID"))
	c.Update(fillers.WithWorkload("db", fillers.RemoveConfigValue("conf", "id")))
	dbOf(c).Should(report(v1alpha1.ReasonInvalid, "add id to the values of config conf"))
}

func TestAChangeToAnImportedLibraryRendersAgain(t *testing.T) {
	library := func(text string) fillers.Filler {
		return documents(`{apiVersion: v1, kind: ConfigMap, data: {f: "` + text + `"},
  metadata: {name: lib, annotations: {config.kubeblocks.io/go-template-library: "true"}}}`)
	}
	c, _ := run(t, db(), library("1"), template(`{{ import "kb-system.lib" }}ID=1`+"\nSTATIC=1\n"+`DYNAMIC={{ call "f" }}`+"\n"))
	c.ConfigMap("db-conf").Should(holding(settings(1, 1, 1)))
	c.Update(library("2"))
	c.ConfigMap("db-conf").Should(holding(settings(1, 1, 2)))
}

func TestASecretValueIsHidden(t *testing.T) {
	const password = "tr0ub4dor-and-3"
	c, g := run(t, db(), template("ID=1\nSTATIC={{ .DB_PASSWORD }}\nDYNAMIC={{ .SHARD }}\n"), value("DB_PASSWORD", password), value("SHARD", "shard-7"))
	_, err := c.ConfigMap("db-conf").TryShould(t.Context(), holding("something else"))
	g.Expect(err).To(MatchError(And(ContainSubstring("shard-7"), ContainSubstring("[redacted]"), Not(ContainSubstring(password)))))

	_, err = dbOf(c).TryShould(t.Context(), match.HaveFields(`spec: {configs: [{name: conf, values: {DB_PASSWORD: guessed-wrong, SHARD: other}}]}`))
	g.Expect(err).To(MatchError(And(ContainSubstring("shard-7"), ContainSubstring("WithConfigValue"), Not(ContainSubstring(password)))))
}
