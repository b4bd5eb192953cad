package proc

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// threads returns the directory in /proc of each thread, and of each process.
func (t Tree) threads() (threads, processes []string) {
	for pending := []string{strconv.Itoa(t.root)}; len(pending) > 0; pending = pending[1:] {
		process := "/proc/" + pending[0]
		entries, _ := os.ReadDir(process + "/task") // it may just have ended
		for _, entry := range entries {
			thread := filepath.Join(process, "task", entry.Name())
			children, _ := os.ReadFile(thread + "/children")
			threads, pending = append(threads, thread), append(pending, strings.Fields(string(children))...)
		}
		processes = append(processes, process)
	}
	return threads, processes
}

// Wakefulness looks at the threads twice. If each is asleep both times and has not run in between, all were asleep at once.
func (t Tree) Wakefulness() Wakefulness {
	before, processes := t.threads()
	if len(processes) == 1 {
		return Unknown // a supervisor has children, so the kernel does not list them
	}
	first, asleep := switches(before)
	if !asleep {
		return Awake
	}
	second, asleep := switches(before)
	if after, _ := t.threads(); !asleep || first != second || !slices.Equal(before, after) {
		return Awake
	}
	return Asleep
}

// switches reports whether no thread is at work, and returns a text that changes whenever one has been.
func switches(threads []string) (counts string, asleep bool) {
	for _, thread := range threads {
		status, _ := os.ReadFile(thread + "/status")
		if bytes.Contains(status, []byte("\nState:\tR")) || bytes.Contains(status, []byte("\nState:\tD")) {
			return "", false
		}
		_, count, _ := bytes.Cut(status, []byte("\nvoluntary_ctxt_switches:"))
		counts += string(count)
	}
	return counts, true
}

// Listening returns the TCP addresses on which the processes listen.
func (t Tree) Listening() (addresses []netip.AddrPort) {
	_, processes := t.threads()
	sockets := map[string]bool{}
	for _, process := range processes {
		descriptors, _ := os.ReadDir(process + "/fd")
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(filepath.Join(process, "fd", descriptor.Name()))
			sockets[target] = true
		}
	}
	for _, family := range []string{"tcp", "tcp6"} {
		table, _ := os.ReadFile(processes[0] + "/net/" + family)
		for line := range strings.Lines(string(table)) {
			const local, state, inode, listening = 1, 3, 9, "0A"
			if f := strings.Fields(line); len(f) > inode && f[state] == listening && sockets["socket:["+f[inode]+"]"] {
				addresses = append(addresses, parseListener(f[local]))
			}
		}
	}
	return addresses
}

// parseListener reads an address as /proc/net/tcp has it: in hexadecimal, by words in the byte order of the machine.
func parseListener(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for word := range slices.Chunk([]byte(host), 8) {
		value, _ := strconv.ParseUint(string(word), 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(value))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
