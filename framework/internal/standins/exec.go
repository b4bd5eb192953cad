package standins

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/standins/streams"
)

// Exec implements [backend.Runtime].
func (n *Network) Exec(w http.ResponseWriter, r *http.Request, name types.NamespacedName, container string) {
	if !n.enter() {
		streams.Refuse(w, "seatrial: the trial is over")
		return
	}
	defer n.busy.Done()
	args := r.URL.Query()["command"]
	p, s, call := n.admit(name, Command{Container: container, Args: args})
	if s == nil {
		streams.Refuse(w, "seatrial: "+call.Unanswered)
		return
	}
	ctx, end := n.during(p, container, nil)
	defer end()
	streams.Serve(ctx, w, r, func(ctx context.Context, io streams.Set) (code int) {
		cmd := Command{Container: container, Args: slices.Clone(args), Stdin: io.Stdin, Stdout: io.Stdout, Stderr: io.Stderr, TTY: io.TTY}
		if !n.guard(s, p.Pod, func() (err error) {
			code, err = s.Exec(ctx, p.DeepCopy(), cmd)
			return err
		}) {
			code = 1
		} else if ctx.Err() != nil {
			code = streams.Killed
		}
		n.journal.amend(call, func(e *entry) { e.ExitCode = code })
		return code
	})
}

// admit records a command, and returns the stand-in that runs it, or nil.
func (n *Network) admit(name types.NamespacedName, cmd Command) (pod, *StandIn, *entry) {
	call := entry{Call: Call{Kind: Exec, Pod: n.nameOf(name.Namespace, name.Name), Container: cmd.Container, Command: cmd.Args}}
	v, _ := n.look(n.ctx) // without the API server, it still has the pods
	i := slices.IndexFunc(v.pods, func(p pod) bool { return p.Namespace == name.Namespace && p.Name == name.Name })
	if i < 0 {
		call.Unanswered = "pod " + call.Pod + " has not started"
		return pod{}, nil, n.record(call)
	}
	p := v.pods[i]
	if call.Container = cmp.Or(call.Container, defaultContainer(p.Pod)); p.instance(call.Container) == "" {
		call.Unanswered = "pod " + call.Pod + " " + p.down(call.Container)
		return p, nil, n.record(call)
	}
	for _, s := range n.selecting(p.Pod) {
		if s.Exec != nil && len(cmd.Args) > 0 && (s.Knows == nil || s.Knows(p.Pod, cmd)) {
			return p, s, n.record(call)
		}
	}
	call.Unanswered, call.advice = "pod "+call.Pod+" has no stand-in for that command", commandAdvice(p.Pod, cmd.Args)
	return p, nil, n.record(call)
}
