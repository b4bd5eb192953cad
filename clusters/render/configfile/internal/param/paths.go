package param

// Paths returns, for every value in a Map that holds no others, the names that lead to it.
func (n *Node) Paths() [][]string {
	var paths [][]string
	for f := range n.Fields() {
		below := f.Value.Plain().Paths()
		if len(below) == 0 {
			paths = append(paths, []string{f.Name})
		}
		for _, path := range below {
			paths = append(paths, append([]string{f.Name}, path...))
		}
	}
	return paths
}
