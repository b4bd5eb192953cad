package nightly

import (
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

const resultsMount = "/results"

// Indexed describes a run as a Kubernetes Indexed Job, in which each pod plans the same jobs and runs the one of its index.
type Indexed struct {
	Image, Claim string
	Jobs         int
	Targets      []jobs.Target
	// Settings are those under which the jobs were planned. Only what chooses among the jobs is passed on.
	Settings        settings.Settings
	Previous        string
	Patterns, Flags []string
}

// Job returns the Job, named after the time. Its pods write to a directory of that name, apart from the results of other nights.
func (x Indexed) Job(now time.Time) *batchv1.Job {
	var args []string
	for _, target := range x.Targets {
		args = append(args, "--target="+spell(target))
	}
	if x.Previous != "" {
		args = append(args, "--previous="+x.Previous)
	}
	args = append(args, x.Patterns...)
	if len(x.Flags) > 0 {
		args = slices.Concat(args, []string{"--"}, x.Flags)
	}
	for i := range args {
		args[i] = literal(args[i])
	}
	container := corev1.Container{
		Name: "tests", Image: x.Image, Env: x.env(),
		Command:      []string{"seatrial", "nightly", "--job=$(JOB_COMPLETION_INDEX)", "--out=" + resultsMount + "/$(JOB_NAME)"},
		Args:         args,
		VolumeMounts: []corev1.VolumeMount{{Name: "results", MountPath: resultsMount}},
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: "seatrial-nightly-" + now.UTC().Format("20060102-150405")},
		Spec: batchv1.JobSpec{
			CompletionMode: new(batchv1.IndexedCompletion), Completions: new(int32(x.Jobs)), Parallelism: new(int32(x.Jobs)),
			BackoffLimitPerIndex: new(int32(0)), // a failed job is not retried, and does not stop the others
			Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
				Containers: []corev1.Container{container},
				Volumes: []corev1.Volume{{Name: "results", VolumeSource: corev1.VolumeSource{
					PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: x.Claim},
				}}},
			}},
		},
	}
}

func (x Indexed) env() []corev1.EnvVar {
	values := jobs.Env(results.PlaceOf(x.Settings), x.Settings.Axes)
	values["CI"] = "true"
	env := []corev1.EnvVar{{Name: "JOB_NAME", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + batchv1.JobNameLabel + "']"},
	}}}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			env = append(env, corev1.EnvVar{Name: name, Value: literal(values[name])})
		}
	}
	return env
}

// literal keeps the kubelet from expanding $(NAME), and from halving $$.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }
