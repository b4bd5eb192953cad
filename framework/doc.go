// Package framework tests configs, and the controllers that act on them, against a real Kubernetes
// control plane.
//
//	var env = framework.NewEnv(envtest.Backend(), controllers.Builtin())
//
//	func TestMain(m *testing.M) { os.Exit(env.Main(m)) }
//
//	func TestEtcd(t *testing.T) {
//		c := framework.Run(t, env, clusters.New("prod"), fillers.WithEtcdCluster("store"))
//		c.StatefulSet("store").Should(match.BeReady())
//	}
//
// # The parts of a test
//
//   - An [Env] is what the tests of a suite share: the backend, the CRDs and the controllers.
//     The backend provides the clusters. Packages envtest, kind and existing each have one.
//   - A [Trial] belongs to one test. It has a namespace, nodes and controllers of its own, so tests
//     can run in parallel.
//   - A [Subject] is a config or a Kubernetes object that was applied in a trial. Fillers, from
//     package fill, change a copy of it first. [Subject.Update] applies more of them later.
//   - A [Handle] names one live object, and a [Selection] names several. Their methods wait until
//     the controllers have settled and the objects satisfy Gomega matchers, such as those of package match.
//
// [Run] opens a trial and applies a subject in one call. Use [Env.Trial] and [Apply] when the trial
// needs options or has several subjects.
//
// Trials usually share a control plane, but an Env can have several. An [Exclusive] trial gets one
// to itself, and kind makes a cluster for each layout of nodes.
//
// # Failures
//
// Most calls fail the test with a report. Those that take a context, such as [TryApply] and
// [Handle.TryShould], return that report as an error instead. Use them to test that something is
// refused, or with [Env.Open] outside any test.
package framework
