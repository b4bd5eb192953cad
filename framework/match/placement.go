package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// RunOn matches pods, from Handle.Pods, of which each is on one of the machines with these hostnames.
func RunOn(hostnames ...string) types.GomegaMatcher {
	want := "one of " + strings.Join(hostnames, ", ")
	m := eachOn(want, func(node framework.Node) (string, error) {
		if len(hostnames) == 0 {
			return "", errors.New("RunOn has no hostnames, so no node could match")
		}
		if slices.Contains(hostnames, node.Hostname) {
			return "", nil
		}
		return node.Hostname, nil
	})
	m.hostnames = hostnames
	return m
}

// RunOnNodesWith matches pods, from Handle.Pods, of which each is on a machine with the labels,
// as in "type=etcd". A machine's role counts as the label node-role.kubernetes.io/<role>.
func RunOnNodesWith(selector string) types.GomegaMatcher {
	return eachOn("a node with "+selector, func(node framework.Node) (string, error) {
		parsed, err := labels.Parse(selector)
		if err != nil {
			return "", fmt.Errorf("the selector %q: %w", selector, err)
		}
		if parsed.Empty() {
			return "", errors.New("the selector is empty, so any node would match")
		}
		has := labels.Merge(node.Labels, nil)
		if node.Role != "" {
			has["node-role.kubernetes.io/"+node.Role] = ""
		}
		if parsed.Matches(has) {
			return "", nil
		}
		return fmt.Sprintf("%s, with {%s}", node.Hostname, has), nil
	})
}

// RunOnDistinctNodes matches pods, from Handle.Pods, of which no two share a machine.
func RunOnDistinctNodes() types.GomegaMatcher {
	return forPlacement("a node of its own", func(node framework.Node, earlier []framework.Pod) (string, error) {
		if i := slices.IndexFunc(earlier, func(pod framework.Pod) bool { return pod.Node.Hostname == node.Hostname }); i >= 0 {
			return fmt.Sprintf("%s, with %s", node.Hostname, earlier[i].Name), nil
		}
		return "", nil
	})
}

// placement is a matcher that judges each pod by its node alone. Negated in a wait, it demands that no pod is there.
type placement struct {
	matcher
	hostnames []string
}

// Hostnames lets a wait look for a misspelt one.
func (p placement) Hostnames() []string { return p.hostnames }

func eachOn(want string, judge func(framework.Node) (string, error)) placement {
	return placement{matcher: forPlacement(want, func(node framework.Node, _ []framework.Pod) (string, error) { return judge(node) })}
}

// Deny is asked by a wait in which the matcher is negated.
func (p placement) Deny(actual any) error {
	pods, _ := actual.([]framework.Pod)
	for i, pod := range pods {
		if pod.Node.Hostname == "" {
			return fmt.Errorf("%s has no node yet, so there is no telling whether it will %s", pod.Name, p.wish)
		}
		if there, _ := p.Match(pods[i : i+1]); there {
			return fmt.Errorf("%s is on %s, but no pod should %s", pod.Name, pod.Node.Hostname, p.wish)
		}
	}
	return nil
}

// forPlacement asks judge about the node of each scheduled pod. It describes a wrong one, and returns "" for a right one.
func forPlacement(want string, judge func(node framework.Node, earlier []framework.Pod) (string, error)) matcher {
	return matcher{wish: "run on " + want, needsPods: true, onNodes: true, check: func(actual any) (found mismatches, err error) {
		pods, ok := actual.([]framework.Pod)
		if !ok {
			return nil, fmt.Errorf("this matcher is for the Pods() of a handle, and got a %T", actual)
		}
		if len(pods) == 0 {
			return nil, errors.New("there are no pods, so there is nothing to match")
		}
		for i, pod := range pods {
			got := "no node yet"
			if pod.Node.Hostname != "" {
				if got, err = judge(pod.Node, pods[:i]); err != nil {
					return nil, err
				}
			}
			if got != "" {
				found = append(found, diff.Mismatch{Path: pod.Name, Want: want, Got: got})
			}
		}
		return found, nil
	}}
}
