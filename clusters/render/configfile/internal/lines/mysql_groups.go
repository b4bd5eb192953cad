package lines

import (
	"regexp"
	"slices"
	"strings"
)

// A scope is one reader of the file, and goes by the first of the groups that it reads.
const serverScope, clientScope = "mysqld", "client"

var (
	// serverGroups are read by the server of every version, as if they were one.
	serverGroups = []string{serverScope, "server", "mariadb", "mariadbd", "client-server", "galera"}
	// clientGroups are read by every client.
	clientGroups = []string{clientScope, "client-server", "client-mariadb"}
	// versioned matches the groups that only one version of the server reads.
	versioned = regexp.MustCompile(`^(?:mysqld|mariadbd?)-\d+\.\d+$`)
	ownGroups = regexp.MustCompile(`^(?:(?i:mysqld)(?:\d+|[-_]safe|_multi)?|mariadbd?(?:[-_](?:safe|client|dump|backup))?|mysqldump|galera|client-(?:server|mariadb))$`)
)

// onlyMySQLs reports whether a section's name is one that no other program is likely to have.
func onlyMySQLs(section string) bool {
	return ownGroups.MatchString(section) || versioned.MatchString(section)
}

// IsMySQL reports whether INI files are MySQL's: they have or are meant to have a group that only MySQL
// has, or they have no groups but those of its clients.
func IsMySQL(main string, texts []string) bool {
	clients, others := false, false
	for _, text := range texts {
		for l := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			name, isHeader := strings.CutPrefix(strings.TrimLeft(l, blank), "[")
			if !isHeader {
				continue
			}
			name, _, _ = strings.Cut(name, "]")
			if name = strings.Trim(name, blank); onlyMySQLs(name) {
				return true
			}
			client := strings.EqualFold(name, "client") || strings.EqualFold(name, "mysql")
			clients, others = clients || client, others || !client
		}
	}
	return onlyMySQLs(main) || clients && !others
}

// scopesOf returns the scopes that read a group.
func scopesOf(group string) []string {
	var scopes []string
	for _, groups := range [][]string{serverGroups, clientGroups} {
		if slices.Contains(groups, group) {
			scopes = append(scopes, groups[0])
		}
	}
	if scopes == nil {
		return []string{group}
	}
	return scopes
}

// readBy returns the groups that a scope reads.
func readBy(scope string) []string {
	switch {
	case scope == serverScope:
		return serverGroups
	case scope == clientScope:
		return clientGroups
	case versioned.MatchString(scope):
		return append([]string{scope}, serverGroups...)
	}
	return []string{scope}
}

// groupsFor returns the groups by which the options of a scope can be named, and "" if they go by bare names.
func (f MySQL) groupsFor(scope string) []string {
	main, groups := strings.ToLower(f.Section), readBy(scope)
	if scope == clientScope {
		groups = []string{"client", "client-mariadb"} // client-server names the server's
	}
	if scope != "" && (slices.Contains(groups, main) || scope == serverScope && versioned.MatchString(main)) {
		return append(slices.Clip(groups), "")
	}
	return groups
}
