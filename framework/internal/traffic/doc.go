// Package traffic carries an operator's requests to the API server. Every write that the operator
// sends is in the record, with the server's answer, before the operator learns how it went.
//
// [Recorder.Transport] is one http.RoundTripper for every way to run an operator. It parses a request
// into Kubernetes terms, from JSON or protocol buffers; disturbs it, if a [Fault] or the [Sabotage]
// says so; records the outcome as a [Write]; and can hold back the events of a watch.
// A [View] shows the operator's caches an earlier [Moment], while its other requests see the present.
//
// It goes by what is on the wire, and by no value in a Go context, since such a value does not cross a proxy.
package traffic
