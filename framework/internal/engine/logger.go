package engine

import (
	"sync"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// loggerDeadline is shortly before controller-runtime, 30 s into the process, gives up on a global logger being set.
var loggerDeadline = time.Now().Add(25 * time.Second)

// hushGlobalLogger spares a test that never sets controller-runtime's global logger the stack trace which that prints
// when it gives up. Only the first SetLogger counts, so this one comes as late as it can, and leaves the test's own in force.
var hushGlobalLogger = sync.OnceFunc(func() {
	discard := func() { log.SetLogger(logr.Discard()) }
	if left := time.Until(loggerDeadline); left > 0 {
		time.AfterFunc(left, discard)
	} else {
		discard()
	}
})
