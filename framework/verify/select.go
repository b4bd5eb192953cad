package verify

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/cases/tally"
)

// replay is the id of the one experiment that is asked for, or empty.
func (l *lab) replay() string { return l.subject.Test().Replay() }

// replayed reports whether an id is that of one of the property's experiments.
func (p property) replayed(id string) bool {
	first, _, _ := strings.Cut(id, ":")
	return first == p.family() || slices.Contains(p.replays, first)
}

func (l *lab) checkReplay() error {
	if id := l.replay(); id != "" && !slices.ContainsFunc(everyProperty(), func(p property) bool { return p.replayed(id) }) {
		return fmt.Errorf("SEATRIAL_REPLAY=%s: take the value from a finding of a check", id)
	}
	return nil
}

// everyProperty adds to those of All the ones that it does not run.
func everyProperty() []property { return append(slices.Clone(properties), upgrades) }

// narrow keeps the experiments that SEATRIAL_REPLAY or SEATRIAL_SHARD asks for.
func (l *lab) narrow(all []experiment) ([]experiment, error) {
	id, shard := l.replay(), l.subject.Test().Shard()
	if i := slices.IndexFunc(all, func(e experiment) bool { return e.id == id }); i >= 0 {
		tally.Record(tally.Counts{Replayed: 1})
		return all[i : i+1], nil
	}
	switch {
	case len(all) == 0:
		return nil, inapplicable("the subject's history gives it nothing to try")
	case all[0].family == convergence.family() || !l.together && l.current.onSubject: // the other checks, or the test's later steps, count on these
		return all, nil
	case id != "":
		return nil, fmt.Errorf("SEATRIAL_REPLAY=%s names no write or step of this subject's clean run; run only the test that printed it", id)
	case shard.Count <= 1:
		return all, nil
	}
	// The shards go by ids and not by turns, since each has clean runs of its own, in which some writes depend on timing.
	mine := slices.DeleteFunc(slices.Clone(all), func(e experiment) bool {
		sum := sha256.Sum256([]byte(e.id))
		return int(binary.BigEndian.Uint16(sum[:]))%shard.Count != shard.Index-1
	})
	l.logf("%s: shard %d/%d has %d of the %d runs", l.current.name, shard.Index, shard.Count, len(mine), len(all))
	return mine, nil
}
