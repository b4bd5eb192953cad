// Package object and the packages below it are functions on Kubernetes objects. None of them
// sends a request, so they serve rendered objects and live ones alike.
//
// This package has [Ref], the name of an object, which most of the inside exchanges, and the [Projection] of a volume.
package object
