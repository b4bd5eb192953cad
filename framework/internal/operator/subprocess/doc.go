// Package subprocess runs an operator as the program that it ships as: one unchanged process for each trial, with the
// arguments, environment and files of its install manifest. A process that exits fails its trial, and none outlives the test.
//
// An [Installation] is what an Env knows of the operator. It starts a runner for each trial, and each start of the process
// is a life of that runner. The packages below this one do the parts:
//
//	install  reads the manifest
//	proxy    is the API server as the process sees it, and knows what the process has been sent
//	metrics  tells what its controllers are doing
//	logs     finds the text of its errors
//
// The operator has settled when, with nothing happening in between, it has no request under way, all its threads
// are asleep, its metrics show no work, and its watches have been sent all that the API server holds. Without the metrics
// of controller-runtime, a quiet period takes their place, and the runner is then an [operator.Inferrer].
//
// Nobody can reach into a process to run a retry early. The runner sends the watches their latest events again, and
// restarts a process that drops those.
//
// In a sandbox the process has a network of its own, and finds an ordinary in-cluster config. Without one it gets a
// kubeconfig, and the processes of all trials take turns, since they would listen on the same ports.
package subprocess
