// Package nameserver speaks DNS for a cluster. It answers from a function, at once, and asks no other server.
package nameserver

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"net"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// The cluster's domain, and the port of its name server.
const (
	Domain = "cluster.local"
	Port   = 53
)

// Answer is all the records of a name.
type Answer struct {
	Addresses []netip.Addr
	Targets   []Target
	// Missing says why the name does not exist. It is empty if it does.
	Missing string
}

// Target is an SRV record.
type Target struct {
	Name string
	Port uint16
}

// Resolver is given a name in lower case, without the final dot. A query counts if it is for an IPv4 address or
// an SRV record. The others, such as that for an IPv6 address, only come along with those.
type Resolver func(name string, counts bool) (Answer, error)

// plainSize is the largest UDP message that every client takes. After a longer one, it asks again by TCP.
const plainSize = 512

// Serve answers until the context ends. It then closes both sockets, and returns when no query is under way.
func Serve(ctx context.Context, packets net.PacketConn, streams net.Listener, resolve Resolver) {
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		for conn, err := streams.Accept(); err == nil; conn, err = streams.Accept() {
			serving.Go(func() { serveStream(ctx, conn, resolve) })
		}
	})
	serving.Go(func() {
		for {
			query := make([]byte, 4*plainSize)
			n, from, err := packets.ReadFrom(query)
			if err != nil {
				return
			}
			serving.Go(func() {
				if reply := respond(query[:n], plainSize, resolve); reply != nil {
					_, _ = packets.WriteTo(reply, from)
				}
			})
		}
	})
	<-ctx.Done()
	_, _ = packets.Close(), streams.Close()
}

func serveStream(ctx context.Context, conn net.Conn, resolve Resolver) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(conn, query); err != nil {
			return
		}
		reply := respond(query, math.MaxUint16, resolve)
		if reply == nil {
			return
		}
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...)) // the next read fails too
	}
}

// respond returns nil for what is no query.
func respond(packet []byte, limit int, resolve Resolver) []byte {
	var query dnsmessage.Message
	if query.Unpack(packet) != nil || query.Response || len(query.Questions) != 1 {
		return nil
	}
	question := query.Questions[0]
	reply := dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{
		ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true,
	}}
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	switch answer, err := resolve(name, question.Type == dnsmessage.TypeA || question.Type == dnsmessage.TypeSRV); {
	case err != nil:
		reply.RCode = dnsmessage.RCodeServerFailure
	case answer.Missing != "":
		reply.RCode = dnsmessage.RCodeNameError
	default:
		reply.Answers = answer.records(question)
	}
	packed, err := reply.Pack()
	if err != nil || len(packed) > limit {
		reply.Answers, reply.Truncated = nil, true
		packed, _ = reply.Pack() // the question has just been unpacked
	}
	return packed
}

// records have no time to live, so that no client remembers a pod that has gone.
func (a Answer) records(question dnsmessage.Question) (records []dnsmessage.Resource) {
	header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}
	for _, address := range a.Addresses {
		if question.Type == dnsmessage.TypeA && address.Is4() {
			records = append(records, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: address.As4()}})
		}
	}
	for _, target := range a.Targets {
		if name, err := dnsmessage.NewName(target.Name + "."); question.Type == dnsmessage.TypeSRV && err == nil {
			records = append(records, dnsmessage.Resource{Header: header, Body: &dnsmessage.SRVResource{Weight: 1, Port: target.Port, Target: name}})
		}
	}
	return records
}
