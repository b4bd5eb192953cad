package nameserver_test

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/standins/nameserver"
)

func TestALongAnswerComesByTCP(t *testing.T) {
	g := NewWithT(t)
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	streams, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	var many nameserver.Answer
	for i := range byte(200) {
		many.Addresses = append(many.Addresses, netip.AddrFrom4([4]byte{198, 18, 0, i}))
	}
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		nameserver.Serve(t.Context(), packets, streams, func(name string, _ bool) (nameserver.Answer, error) {
			if name == "many.cluster.local" {
				return many, nil
			}
			return nameserver.Answer{Missing: "no"}, nil
		})
	})
	own := map[string]net.Addr{"udp": packets.LocalAddr(), "tcp": streams.Addr()}
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, own[network].String())
	}}
	_, err = packets.WriteTo([]byte("no query"), packets.LocalAddr())
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(resolver.LookupHost(t.Context(), "Many.cluster.local.")).To(HaveLen(200))
	_, err = resolver.LookupHost(t.Context(), "none.cluster.local.")
	g.Expect(err).To(HaveField("IsNotFound", true))
}

func TestOnlyTheNameThatWasWantedCountsAsAMiss(t *testing.T) {
	const existing = "db.shop.svc.cluster.local"
	for wanted, want := range map[string][]string{
		"db": nil, "db.shop": nil, "db.shop.svc": nil, existing: nil,
		"cache": {"cache"}, "example.com": {"example.com"}, "cache.shop.svc.cluster.local": {"cache.shop.svc.cluster.local"},
	} {
		var misses nameserver.Misses
		var missed []string
		for _, name := range nameserver.SearchPath(wanted, "shop") {
			if misses.Note(name, name == existing); name == existing {
				break
			}
			missed = append(missed, name)
		}
		if got := slices.DeleteFunc(missed, misses.OnTheWay); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", wanted, got, want)
		}
	}
}
