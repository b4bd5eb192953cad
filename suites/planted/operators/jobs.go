package operators

import (
	"cmp"
	"context"
	"errors"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// It looks for its Job in the cache, which may not have the one that it has just made.
	jobSoughtInCache = "job-sought-in-cache"
	// It deletes an old Job with that kind's default policy, which leaves the pod behind.
	jobPodsOrphaned = "job-pods-orphaned"
)

var jobsStyle = style{
	bugs: []string{jobSoughtInCache, jobPodsOrphaned},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&batchv1.Job{})
		return once(migrator{k}.sync)
	},
}

// migrator runs a Job with a generated name for each version, and deletes those of earlier versions.
// A migration may safely be run again, but not twice at once.
type migrator struct{ kit }

func (m migrator) sync(ctx context.Context, app *appv1.App) error {
	if current, err := m.current(ctx, app); !current {
		return err
	}
	job, err := m.sweep(ctx, app)
	if err != nil {
		return err
	}
	if job == nil {
		job = &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, GenerateName: app.Name + "-migrate-"}}
		shapePod(&job.Spec.Template, app).Args = []string{"migrate"}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		if err = m.adopt(app, job); err == nil {
			err = m.Create(ctx, job)
		}
	} else if job.Labels[appLabel] != app.Name {
		if err = m.adopt(app, job); err == nil {
			err = m.Update(ctx, job)
		}
	}
	if err != nil {
		return err
	}
	return m.report(ctx, app, readyIf(job.Status.Succeeded > 0), func(app *appv1.App) { app.Status.Migration = job.Name })
}

// sweep returns the Job of the App's version, if there is one, and deletes the Jobs of other versions.
func (m migrator) sweep(ctx context.Context, app *appv1.App) (found *batchv1.Job, err error) {
	reader, policy := m.live, []client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}
	switch m.bug {
	case jobSoughtInCache:
		reader = m.Client
	case jobPodsOrphaned:
		policy = nil
	}
	var jobs batchv1.JobList
	if err := reader.List(ctx, &jobs, client.InNamespace(app.Namespace)); err != nil {
		return nil, err
	}
	slices.SortFunc(jobs.Items, func(a, b batchv1.Job) int { return cmp.Compare(a.Name, b.Name) })
	for _, job := range jobs.Items {
		switch {
		case !metav1.IsControlledBy(&job, app) || job.DeletionTimestamp != nil:
		case job.Spec.Template.Spec.Containers[0].Image == imageOf(app):
			found = &job
		default:
			err = errors.Join(err, m.remove(ctx, &job, policy...))
		}
	}
	return found, err
}
