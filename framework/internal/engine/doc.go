// Package engine runs the life of a trial: it provisions it, applies and updates its subjects, waits, and tears it down.
// An assertion passes only on the state that the trial's last step leads to, and every failure comes back as a full,
// redacted report. The engine knows no test runner: everything here takes a context and returns an error.
//
// An [Env] asks a backend for a place, and an operator.Starter for a runner, once for each [Trial]. A trial is made of
// parts with one job each. Each part uses only those above it:
//
//	subjects  what has been applied, each a [Subject] with its history
//	Rules     which broken rules are waived or expected
//	Objects   reading and writing the trial's objects
//	secrets   which texts must not be shown
//	Reporter  the circumstances of a failure, and the artefacts
//	calls     the time limit of one call, and its end when the trial cannot go on
//	settler   bringing the operator and the workloads to rest
//	steps     which writes have come since the test's last step
//	doubts    why a state that looks right may prove nothing
//	outlook   what Kubernetes itself is about to change
//	Waits     assertions, which combine the four before
//	Nodes     the machines, and draining one
//	strays    deleting what the trial made outside its namespace
//
// A check gets none of these, but the interfaces of package checks.
package engine
