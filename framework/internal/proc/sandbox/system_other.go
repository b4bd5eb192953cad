//go:build !linux

package sandbox

import (
	"errors"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox/hub"
)

var errNoNamespaces = errors.New("only Linux has namespaces")

type hubProcess struct{}

func startHub() (*hubProcess, error) { return nil, errNoNamespaces }

func (*hubProcess) ask(hub.Request, ...int) (hub.Reply, []int, error) {
	return hub.Reply{}, nil, errNoNamespaces
}

func (*hubProcess) stop() error { return nil }

func replace(int, int) error { return errNoNamespaces }

func passOnlyRefusals(int) error { return errNoNamespaces }
