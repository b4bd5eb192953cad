// Package standins makes the simulated pods of a trial answer. It gives these guarantees:
//
//   - A pod answers from before anybody can see it run until its container stops, its Node is cut off or it is deleted.
//     Through a Service it answers only while it is an endpoint.
//   - A call that nothing answers is refused at once, and is recorded with the reason.
//   - Nothing real is dialled.
//
// A trial has one [Network], which the simulated kubelet tells of each status before it writes that. To route a call,
// the Network takes a view: the pods as the kubelet has them, with the labels and the Services that the API server
// has now. So a trial that makes no calls costs no request.
//
// A call comes in one of three ways. [Network.Dial] is for the test process. A program in the sandbox connects to
// a listener that the Network keeps open on each address that answers, and asks package nameserver for names.
// An exec comes from the API server, and package streams speaks its protocols. Package yamlfile reads stand-ins from a file.
package standins
