package suggest

import "testing"

func TestASlipIsNotTheNameOfAnotherThing(t *testing.T) {
	for _, c := range []struct {
		typed, meant string
		slip         bool
	}{
		{"wroker-1", "worker-1", true},
		{"workr-1", "worker-1", true},
		{"workers-1", "worker-1", true},
		{"worker1", "worker-1", true},
		{"Worker-1", "worker-1", true},
		{"worker-1", "worker-1", false},
		{"worker-10", "worker-1", false},
		{"worker-21", "worker-12", false},
		{"rack-b", "rack-a", false},
		{"spare", "worker-1", false},
	} {
		if got := Slip(c.typed, c.meant); got != c.slip {
			t.Errorf("Slip(%q, %q) = %t, want %t", c.typed, c.meant, got, c.slip)
		}
	}
}

func TestAMisspeltWordIsNotAnotherWord(t *testing.T) {
	for _, c := range []struct {
		typed, word string
		means       bool
	}{
		{"Role", "Role", true},
		{"role", "Role", true},
		{"Roel", "Role", true},
		{"Clustr", "Cluster", true},
		{"ConfgMp", "ConfigMap", true},
		{"ClusterRoel", "ClusterRole", true},
		{"Rule", "Role", false},
		{"RoleBinding", "Role", false},
		{"ClusterPool", "ClusterRole", false},
		{"", "Role", false},
	} {
		if got := Means(c.typed, c.word); got != c.means {
			t.Errorf("Means(%q, %q) = %t, want %t", c.typed, c.word, got, c.means)
		}
	}
}

func TestWhichChoiceWasMeant(t *testing.T) {
	choices := []string{"nginx", "db-1", "web", "postgresql"}
	for name, want := range map[string]string{"ngimx": "nginx", "ngnix": "nginx", "db-2": "", "wed": "", "postgres": "", "redis": ""} {
		if got := Meant(name, choices); got != want {
			t.Errorf("Meant(%q) = %q, want %q", name, got, want)
		}
	}
}
