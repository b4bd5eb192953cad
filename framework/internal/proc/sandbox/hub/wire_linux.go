package hub

import (
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// The most that one packet holds.
const (
	mostBytes       = 256 << 10
	mostDescriptors = 8
)

// Wire is one end of the socket between a hub and its owner. It is for one goroutine at a time.
type Wire struct {
	FD     int
	buffer []byte
}

// Send writes a value, and passes descriptors along with it.
func (w *Wire) Send(value any, descriptors ...int) error {
	packet, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	return unix.Sendmsg(w.FD, packet, rights, nil, unix.MSG_NOSIGNAL)
}

// Receive reads a value. The caller closes the descriptors. The error is io.EOF once the other end has gone.
func (w *Wire) Receive(value any) (descriptors []int, err error) {
	if w.buffer == nil {
		w.buffer = make([]byte, mostBytes)
	}
	control := make([]byte, unix.CmsgSpace(4*mostDescriptors))
	n, controlLength, _, _, err := unix.Recvmsg(w.FD, w.buffer, control, unix.MSG_CMSG_CLOEXEC)
	switch {
	case errors.Is(err, unix.EINTR):
		return w.Receive(value)
	case err != nil:
		return nil, err
	case n == 0:
		return nil, io.EOF
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlLength]); len(messages) > 0 {
		descriptors, err = unix.ParseUnixRights(&messages[0])
	}
	return descriptors, errors.Join(err, json.Unmarshal(w.buffer[:n], value))
}
