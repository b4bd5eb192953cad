package engine_test

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/report"
)

var (
	env       *engine.Env
	globalLog inprocess.Log
)

func TestMain(m *testing.M) {
	// A start that fails at once has done all that any start does to the global logger.
	if _, err := engine.Start(context.Background(), setup.Env{}); err == nil {
		panic("an Env without a backend has started")
	}
	ctrl.SetLogger(globalLog.Logger())

	status := 1
	var err error
	suite := setup.Env{
		Backends: []backend.Backend{simulated.Backend{}},
		Planners: map[reflect.Type]setup.Planner{reflect.TypeFor[string](): {}}, // it does not say which rules it has
	}
	if env, err = engine.Start(context.Background(), suite); err == nil {
		status = m.Run()
		err = env.Stop(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func TestALoggerSetAfterTheStartTakesEffect(t *testing.T) {
	ctrl.Log.Info("said to the global logger")
	NewWithT(t).Expect(globalLog.String()).To(ContainSubstring("said to the global logger"))
}

func open(t *testing.T, opts engine.Options) *engine.Trial {
	t.Helper()
	trial, err := env.Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := trial.Close(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
	})
	return trial
}

var configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")

func configMap(name, colour string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"colour": colour}}
}

// paint is the revision of a config that is only a colour. It comes to ConfigMaps of that colour.
func paint(colour string, names ...string) engine.Revision[string] {
	var objects []client.Object
	for _, name := range names {
		objects = append(objects, configMap(name, colour))
	}
	return engine.Revision[string]{Config: colour, Plan: engine.Plan{Objects: objects}}
}

func hasColour(name, colour string) engine.Assertion {
	return engine.Assertion{
		What: name, Targets: []engine.Target{{Ref: object.Ref{Kind: configMapKind, Name: name}}},
		Judge: func(objects []*unstructured.Unstructured) (engine.Explainer, error) {
			if len(objects) == 1 {
				if got, _, _ := unstructured.NestedString(objects[0].Object, "data", "colour"); got == colour {
					return nil, nil
				}
			}
			return func() report.Miss { return report.Miss{Summary: "is not " + colour} }, nil
		},
	}
}
