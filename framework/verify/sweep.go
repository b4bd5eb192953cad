package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// CrashSafe plays the subject's life three times for each write of a clean run that changes something and is not just another turn
// of a loop: with that write refused, with its reply lost, and with the reconciler restarted right after it. The state after each
// step, the pod restarts, the calls to stand-ins, and how often each object was created and deleted must equal the clean run's.
func CrashSafe(opts ...Option) framework.Check { return crashes.check(opts) }

// StaleSafe is like [CrashSafe], but at each write it holds the reconciler's cache of that kind
// behind the write, and reconciles once more before the cache catches up.
func StaleSafe(opts ...Option) framework.Check { return lags.check(opts) }

var (
	crashes = sweep("CrashSafe", traffic.LostReply, traffic.ServerError, traffic.Restart)
	lags    = sweep("StaleSafe", traffic.StaleCache)
)

var effectPhrases = map[traffic.Effect]string{
	traffic.ServerError: "the API server refuses",
	traffic.LostReply:   "the reply is lost to",
	traffic.Restart:     "the reconciler is restarted after",
	traffic.StaleCache:  "the cache lags behind",
}

// A report tells of the earliest write, and for one write of the simplest disturbance.
var effectRanks = []traffic.Effect{traffic.ServerError, traffic.LostReply, traffic.Restart, traffic.StaleCache}

func effectID(effect traffic.Effect) string { return strings.ReplaceAll(string(effect), " ", "-") }

// sweep tries each of its effects on each write.
func sweep(name string, effects ...traffic.Effect) property {
	p := property{name: name}
	for _, effect := range effects {
		p.replays = append(p.replays, effectID(effect))
	}
	p.plan = func(_ context.Context, l *lab) (experiments []experiment, _ error) {
		targets := l.targets()
		for _, effect := range effects {
			if err := l.subject.Operator().Supports(effect); err != nil {
				return nil, err
			}
		}
		onward := &onward{latest: map[rejoined]int{}}
		for number, t := range slices.Backward(targets) {
			for _, effect := range effects {
				k := strike{target: t, effect: effect, number: number + 1, onward: onward}
				experiments = append(experiments, experiment{
					id:   fmt.Sprintf("%s:%s:%d", effectID(effect), t.key, t.nth),
					when: fmt.Sprintf("%s write %d of %d, %s", effectPhrases[effect], k.number, len(targets), t.text), write: t.text,
					rank: number*len(effectRanks) + slices.Index(effectRanks, effect), play: k.play, topic: t.key,
				})
			}
		}
		return experiments, nil
	}
	return p
}

// strike is one effect on one write.
type strike struct {
	target
	effect traffic.Effect
	number int
	onward *onward
}

func (k strike) play(ctx context.Context, a *attempt) error {
	var armed atomic.Bool
	var seen turns
	sabotage := traffic.Sabotage{Effect: k.effect, At: func(w traffic.Write) bool {
		return armed.Load() && k.resembles(w) && seen.next(w) == k.turn
	}}
	a.pending = true
	return a.fork(ctx, sabotage, func(p *player) error {
		same, err := p.follow(ctx, k.index-1, p.fork.Struck)
		if armed.Store(true); same {
			same, err = p.follow(ctx, k.index, p.fork.Struck)
		}
		if same && !a.pending && (k.onward.claim(k) || a.focus != nil) {
			_, err = p.follow(ctx, len(p.life())-1, p.fork.Struck)
		}
		return err
	})
}

// onward decides which runs go on after they have rejoined the clean run. The cluster is then the same in all, but the operator's
// memory may not be. So for each effect and step one run goes on: the one with the latest write, which has the most to forget.
type onward struct {
	mu     sync.Mutex
	latest map[rejoined]int
}

type rejoined struct {
	effect traffic.Effect
	index  int
	// creates keeps apart the failures after which an operator does not know that it has made an object.
	creates bool
}

func (o *onward) claim(k strike) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	at := rejoined{k.effect, k.index, k.effect == traffic.LostReply && k.write.Created()}
	o.latest[at] = max(o.latest[at], k.number)
	return o.latest[at] == k.number
}
