package inprocess

import (
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// logLimit bounds the memory that a looping reconciler can take.
const logLimit = 5000

// Log keeps the latest lines of a logger.
type Log struct {
	mu    sync.Mutex
	lines []string
}

// Logger returns a logger that writes to l.
func (l *Log) Logger() logr.Logger {
	return funcr.New(func(prefix, args string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if len(l.lines) == logLimit {
			l.lines = l.lines[1:]
		}
		l.lines = append(l.lines, strings.TrimSpace(prefix+" "+args)+"\n")
	}, funcr.Options{LogTimestamp: true, TimestampFormat: "15:04:05.000", Verbosity: 1, RenderArgsHook: hideSecrets, RenderValuesHook: hideSecrets})
}

// hideSecrets redacts a Secret, or the data of one, before it is formatted. It may be one that the trial never sees.
// All else is redacted when the log is saved, so that a trial that passes does not pay for it.
func hideSecrets(keysAndValues []any) []any {
	for i, value := range keysAndValues {
		switch v := value.(type) {
		case *corev1.Secret, corev1.Secret, *corev1.SecretList, []corev1.Secret:
			keysAndValues = slices.Clone(keysAndValues)
			keysAndValues[i] = new(redact.Redactor).Typed(v)
		case map[string][]byte:
			keysAndValues = slices.Clone(keysAndValues)
			keysAndValues[i] = redact.NewActual("", corev1.Secret{Data: v}).Shown().(corev1.Secret).Data
		}
	}
	return keysAndValues
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.lines, "")
}
