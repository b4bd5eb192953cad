package replica

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
)

// connection makes gRPC calls to an etcd on a Unix socket. etcd's own client would bring gRPC and a dozen
// more modules into every user's build, and its JSON gateway takes several times as long for each event.
type connection struct{ *http.Transport }

func dial(socket string) connection {
	c := connection{&http.Transport{Protocols: new(http.Protocols), DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	c.Protocols.SetUnencryptedHTTP2(true)
	return c
}

// A message on the wire follows one byte that is zero if it is not compressed, and its length.
const prefixSize = 5

// stream is the answer to one call.
type stream struct{ *http.Response }

func (c connection) open(ctx context.Context, method string, request []byte) (stream, error) {
	body := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://etcd/etcdserverpb."+method, bytes.NewReader(body))
	if err != nil {
		return stream{}, err
	}
	req.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	resp, err := c.RoundTrip(req) //nolint:bodyclose // the caller closes the stream
	return stream{resp}, err
}

func (s stream) next() (message, error) {
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(s.Body, prefix[:]); errors.Is(err, io.EOF) {
		return nil, errors.New(cmp.Or(s.Trailer.Get("Grpc-Message"), s.Header.Get("Grpc-Message"), "no answer"))
	} else if err != nil {
		return nil, err
	}
	m := make(message, binary.BigEndian.Uint32(prefix[1:]))
	_, err := io.ReadFull(s.Body, m)
	return m, err
}

// call is for a method that answers once.
func (c connection) call(ctx context.Context, method string, request []byte) (answer message, err error) {
	s, err := c.open(ctx, method, request)
	if err == nil {
		defer s.Body.Close()
		answer, err = s.next()
		_, _ = io.Copy(io.Discard, s.Body) // or closing would reset the stream
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("etcd %s: %w", method, err))
	}
	return answer, nil
}

// message is an encoded protocol buffer.
type message []byte

func (m message) with(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) withTrue(field protowire.Number) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), 1)
}

// each calls do with every encoded value of a field.
func (m message) each(field protowire.Number, do func([]byte)) {
	for len(m) > 0 {
		number, _, size := protowire.ConsumeField(m)
		if size < 0 {
			return
		}
		if _, _, tag := protowire.ConsumeTag(m); number == field {
			do(m[tag:size])
		}
		m = m[size:]
	}
}

func (m message) number(field protowire.Number) int64 {
	var n uint64
	m.each(field, func(value []byte) { n, _ = protowire.ConsumeVarint(value) })
	return int64(n)
}

func (m message) repeated(field protowire.Number) (all []message) {
	m.each(field, func(value []byte) {
		inner, _ := protowire.ConsumeBytes(value)
		all = append(all, inner)
	})
	return all
}

func (m message) bytes(field protowire.Number) (inner message) {
	m.each(field, func(value []byte) { inner, _ = protowire.ConsumeBytes(value) })
	return inner
}
