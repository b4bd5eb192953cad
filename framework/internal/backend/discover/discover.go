// Package discover asks an API server what it serves, and returns as soon as a context ends.
// The discovery client of client-go takes no context before v0.37.
package discover

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// Version returns that of the API server.
func Version(ctx context.Context, client discovery.DiscoveryInterface) (*version.Info, error) {
	return within(ctx, client.ServerVersion)
}

// All returns the resources of every version of every group.
func All(ctx context.Context, client discovery.DiscoveryInterface) ([]*metav1.APIResourceList, error) {
	return within(ctx, func() ([]*metav1.APIResourceList, error) {
		_, lists, err := client.ServerGroupsAndResources()
		return lists, err
	})
}

// Preferred returns each resource in the version that the server prefers.
func Preferred(ctx context.Context, client discovery.DiscoveryInterface) ([]*metav1.APIResourceList, error) {
	return within(ctx, client.ServerPreferredResources)
}

// within leaves a request that is cut short to the client's own timeout.
func within[T any](ctx context.Context, ask func() (T, error)) (answer T, _ error) {
	type outcome struct {
		answer T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		answer, err := ask()
		done <- outcome{answer, err}
	}()
	select {
	case o := <-done:
		return o.answer, o.err
	case <-ctx.Done():
		return answer, context.Cause(ctx)
	}
}
