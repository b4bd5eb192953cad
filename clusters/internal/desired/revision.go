package desired

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// A config's name completes these annotation keys.
const (
	revisionPrefix = "revision.seatrial.test/" // on the ConfigMap and on the StatefulSet
	restartPrefix  = "restart.seatrial.test/"  // on the pod template, so that a change rolls the pods
)

// revision is the digest of a config's files, and the digest they had when they last needed a restart.
//
// It is written in the same request as the files, so a crash before the StatefulSet is written neither
// loses a restart nor makes one of a reload. The StatefulSet's copy outlives a deleted ConfigMap.
type revision struct{ files, restart string }

var revisionSyntax = regexp.MustCompile(`^([0-9a-f]{16})-([0-9a-f]{16})$`)

func revisionOf(object metav1.ObjectMeta, config string) revision {
	if parts := revisionSyntax.FindStringSubmatch(object.Annotations[revisionPrefix+config]); parts != nil {
		return revision{parts[1], parts[2]}
	}
	return revision{}
}

// stamp annotates a rendered ConfigMap and StatefulSet with the config's revision. The live ones may be nil.
func stamp(config string, c configfile.Constraint, files *corev1.ConfigMap, set *appsv1.StatefulSet, liveFiles *corev1.ConfigMap, liveSet *appsv1.StatefulSet) error {
	var written, rolled revision
	if liveFiles != nil {
		written = revisionOf(liveFiles.ObjectMeta, config)
	}
	if liveSet != nil {
		rolled = revisionOf(liveSet.ObjectMeta, config)
	}
	intact := liveFiles != nil && written.files == digest(liveFiles)

	next := revision{digest(files), digest(files)}
	switch {
	case written.files == next.files:
		next = written // the rendering is the same, so any other data is drift and no change
	case rolled.files == next.files && !intact:
		next = rolled
	case liveFiles != nil:
		previous := map[string]string{} // nil would mean a first creation
		maps.Copy(previous, liveFiles.Data)
		action, err := configfile.Classify(c, previous, files.Data)
		switch {
		case err != nil:
			return err
		case intact && action != configfile.ActionRestart:
			next.restart = written.restart
		case next.restart == written.restart: // back to the files that the pods started on, under a stricter constraint
			next.restart = written.files
		}
	}

	metav1.SetMetaDataAnnotation(&files.ObjectMeta, revisionPrefix+config, next.files+"-"+next.restart)
	next.record(config, set)
	return nil
}

func (r revision) record(config string, set *appsv1.StatefulSet) {
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, revisionPrefix+config, r.files+"-"+r.restart)
	metav1.SetMetaDataAnnotation(&set.Spec.Template.ObjectMeta, restartPrefix+config, r.restart)
}

// digest leaves out the namespace, so that one config has one digest in every trial.
func digest(files *corev1.ConfigMap) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files.Data)) {
		fmt.Fprintf(hash, "%q%q", name, strings.Split(files.Data[name], files.Namespace))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
