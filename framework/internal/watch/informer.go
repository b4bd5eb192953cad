package watch

import "k8s.io/client-go/tools/cache"

// ListThenWatch keeps an informer from asking for a streaming list, which some of the supported servers refuse.
type ListThenWatch struct{ *cache.ListWatch }

// IsWatchListSemanticsUnSupported is what an informer asks.
func (ListThenWatch) IsWatchListSemanticsUnSupported() bool { return true }
