package envrefs

import "regexp"

// reference matches $(NAME), and the escape $$ so that $$(NAME) is passed over.
var reference = regexp.MustCompile(`\$\$|\$\(([^)]*)\)`)

// Mentioned returns the names of the variables that the kubelet would expand in a value or an argument.
func Mentioned(text string) (names []string) {
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			names = append(names, match[1])
		}
	}
	return names
}
