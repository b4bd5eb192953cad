package cases

import (
	"slices"
	"strings"
	"sync"
)

type savedTrial struct{ test, dir string }

// saved holds the artefacts of this process that no case has claimed.
var saved struct {
	sync.Mutex
	trials []savedTrial
}

// Saved notes that a failed trial of the named test has saved its state in dir.
func Saved(test, dir string) {
	saved.Lock()
	defer saved.Unlock()
	saved.trials = append(saved.trials, savedTrial{test, dir})
}

// Link records what the trials of the named test and of its subtests have saved, as the artefacts of a case.
func (s *Session) Link(p Point, test string) error {
	var dirs []string
	saved.Lock()
	saved.trials = slices.DeleteFunc(saved.trials, func(trial savedTrial) bool {
		own := strings.HasPrefix(trial.test+"/", test+"/")
		if own {
			dirs = append(dirs, trial.dir)
		}
		return own
	})
	saved.Unlock()
	return s.Artifacts(p.Name(), dirs)
}
