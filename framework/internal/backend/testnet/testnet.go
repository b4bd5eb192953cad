// Package testnet supplies the addresses of simulated nodes, pods and Services. An operator that dials one of them reaches no real machine.
//
// They all come from 198.18.0.0/15, which is reserved for testing networks (RFC 2544). Each use has its own part of that block.
package testnet

import (
	"hash/crc32"
	"net/netip"
	"sync/atomic"
)

// The block and its parts.
var (
	All           = netip.MustParsePrefix("198.18.0.0/15")
	Pods          = netip.MustParsePrefix("198.18.0.0/16")
	Nodes         = netip.MustParsePrefix("198.19.0.0/18")
	LoadBalancers = netip.MustParsePrefix("198.19.64.0/18")
	Services      = netip.MustParsePrefix("198.19.128.0/17")
)

// Counter hands out the addresses of one part. Many goroutines may use it.
type Counter struct{ taken atomic.Uint32 }

// Next starts again when the part is used up.
func (c *Counter) Next(part netip.Prefix) string { return nth(part, c.taken.Add(1)-1) }

// ForName returns an address of a part that is always the same for one name.
func ForName(part netip.Prefix, name string) string {
	return nth(part, crc32.ChecksumIEEE([]byte(name)))
}

// nth avoids addresses that end in 0 or 255.
func nth(part netip.Prefix, n uint32) string {
	subnets := uint32(1) << (24 - part.Bits())
	ip := part.Addr().As4()
	ip[2] += byte(n / 254 % subnets)
	ip[3] = byte(n%254 + 1)
	return netip.AddrFrom4(ip).String()
}
