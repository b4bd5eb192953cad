// Package shipped is the least that it takes to test an operator as it ships, under plain go test.
// It imports none of the operator's packages, so it could be a module of its own.
package shipped
