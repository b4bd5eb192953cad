package merge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/envrefs"
)

func (m *merger) env(path string, base, over []corev1.EnvVar) []corev1.EnvVar {
	if len(over) == 0 {
		return base
	}
	unique(m, path, over, func(v corev1.EnvVar) string { return v.Name })
	last := map[string]int{} // of a name that the base repeats, the container sees the last
	for i, v := range base {
		last[v.Name] = i
	}
	overridden := map[int]bool{}
	for _, v := range over {
		if i, ok := last[v.Name]; ok {
			base[i], overridden[i] = v, true
		} else {
			overridden[len(base)] = true
			base = append(base, v)
		}
	}
	return hoist(base, overridden)
}

// hoist moves what the overridden variables refer to in front of them, because the kubelet expands
// only references to earlier variables. No order satisfies a cycle, so its members keep theirs.
func hoist(vars []corev1.EnvVar, overridden map[int]bool) []corev1.EnvVar {
	needs := references(vars)
	cycle := cycles(needs)
	out := make([]corev1.EnvVar, 0, len(vars))
	placed := make([]bool, len(vars))
	var place func(i int, withNeeds bool)
	place = func(i int, withNeeds bool) {
		if placed[i] {
			return
		}
		placed[i] = true
		for _, need := range needs[i] {
			if withNeeds && !placed[need] && cycle[need][0] != cycle[i][0] {
				for _, member := range cycle[need] {
					place(member, true)
				}
			}
		}
		out = append(out, vars[i])
	}
	for i := range vars {
		place(i, overridden[i])
	}
	return out
}

// references returns, for each variable, the positions of those that its value mentions.
func references(vars []corev1.EnvVar) [][]int {
	first := map[string]int{}
	for i, v := range slices.Backward(vars) {
		first[v.Name] = i
	}
	needs := make([][]int, len(vars))
	for i, v := range vars {
		for _, name := range envrefs.Mentioned(v.Value) {
			if at, ok := first[name]; ok {
				needs[i] = append(needs[i], at)
			}
		}
	}
	return needs
}

// cycles returns, for each node of a graph, the sorted nodes of its strongly connected component:
// the node alone unless it is part of a cycle. This is Tarjan's algorithm.
func cycles(edges [][]int) [][]int {
	component := make([][]int, len(edges))
	depth := make([]int, len(edges)) // one more than the position on the stack; 0 until visited
	var stack []int
	var visit func(node int) (lowest int)
	visit = func(node int) int {
		if depth[node] > 0 {
			return depth[node]
		}
		stack = append(stack, node)
		depth[node] = len(stack)
		lowest := depth[node]
		for _, next := range edges[node] {
			if component[next] == nil {
				lowest = min(lowest, visit(next))
			}
		}
		if lowest == depth[node] {
			members := slices.Sorted(slices.Values(stack[lowest-1:]))
			stack = stack[:lowest-1]
			for _, member := range members {
				component[member] = members
			}
		}
		return lowest
	}
	for node := range edges {
		visit(node)
	}
	return component
}
