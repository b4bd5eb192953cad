package testnet

import (
	"net/netip"
	"testing"
)

func TestACounterStaysInItsPart(t *testing.T) {
	for part, size := range map[netip.Prefix]int{Pods: 256 * 254, Nodes: 64 * 254, LoadBalancers: 64 * 254} {
		var c Counter
		seen := map[string]bool{}
		for range 3 * size {
			address := c.Next(part)
			if ip := netip.MustParseAddr(address); !part.Contains(ip) || !All.Contains(ip) || Services.Contains(ip) {
				t.Fatalf("%s was handed out for %s", address, part)
			}
			seen[address] = true
		}
		if len(seen) != size {
			t.Errorf("%s gave %d addresses, want %d", part, len(seen), size)
		}
	}
}
