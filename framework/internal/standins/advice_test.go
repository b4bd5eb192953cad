package standins

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestASuggestedSelectorLacksOnlyTheNamesOfTrials(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "notes", Labels: map[string]string{"notes.example.com/book": "a", "owner": "trial-bcdfghjk-a"}}}
	if got := selectorFor(pod); got != "notes.example.com/book=a" {
		t.Errorf("got %q", got)
	}
}
