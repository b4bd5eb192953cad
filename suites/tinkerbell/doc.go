// Package tinkerbell is seatrial's own matrix of bare-metal clusters, which "make nightly" runs. It has only tests.
package tinkerbell
