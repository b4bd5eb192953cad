package servers_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// machineDirective matches the lines of a stock file that name this machine's paths and ports.
	machineDirective = regexp.MustCompile(`(?m)^(?:dir|logfile|pidfile|daemonize|port|loglevel) `)
	redisIsReady     = regexp.MustCompile(`(?i)ready to accept connections|Sentinel ID is`)
)

// portable comments out the directives that askRedis sets by itself.
func portable(stock string) string { return machineDirective.ReplaceAllString(stock, "# $0") }

// askRedis starts Redis on a file and a Unix socket, calls ask with a connection, and ends the server.
func askRedis(ctx context.Context, redis program, text string, ask func(*redisConn) error, flags ...string) error {
	path, err := redis.write(text)
	if err != nil {
		return err
	}
	socket := filepath.Join(redis.dir, "socket")
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	// These flags count after the file's lines. The user lets the test in whatever the file's password is.
	cmd := redis.command(ctx, append([]string{path, "--port", "0", "--unixsocket", socket, "--dir", redis.dir, "--daemonize", "no",
		"--logfile", "", "--pidfile", "", "--user", "tester", "on", "nopass", "+@all", "~*", "&*"}, flags...)...)
	log, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = cmd.Wait() // it reports the kill
		_ = os.Remove(socket)
	}()
	if said, ready := awaitRedis(log); !ready {
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			return fmt.Errorf("redis ended early: %w: %s", err, said)
		}
		return fmt.Errorf("%w: %s", errRefused, said)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	c := &redisConn{conn, bufio.NewReader(conn)}
	if _, err := c.call("AUTH", "tester", "any"); err != nil {
		return err
	}
	return ask(c)
}

// awaitRedis reads the log until the server is ready, or else returns all that it said.
func awaitRedis(log io.Reader) (said string, ready bool) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if redisIsReady.Match(lines.Bytes()) {
			return "", true
		}
		said += lines.Text() + "\n"
	}
	return strings.TrimSpace(said), false
}

// A redisConn speaks version 2 of Redis' protocol.
type redisConn struct {
	out io.Writer
	in  *bufio.Reader
}

// A reply is a text, or a list of replies.
type reply struct {
	text  string
	items []reply
}

func (c *redisConn) call(args ...string) (reply, error) {
	request := fmt.Appendf(nil, "*%d\r\n", len(args))
	for _, arg := range args {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(arg), arg)
	}
	if _, err := c.out.Write(request); err != nil {
		return reply{}, err
	}
	answer, err := c.receive()
	if err != nil {
		return answer, fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return answer, nil
}

func (c *redisConn) receive() (reply, error) {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return reply{}, err
	}
	sort, rest := line[0], strings.TrimSuffix(line[1:], "\r\n")
	switch sort {
	case '-':
		return reply{}, errors.New(rest)
	case '+', ':':
		return reply{text: rest}, nil
	}
	size, err := strconv.Atoi(rest)
	if err != nil || size < 0 {
		return reply{}, err
	}
	if sort == '$' {
		text := make([]byte, size+len("\r\n"))
		_, err := io.ReadFull(c.in, text)
		return reply{text: string(text[:size])}, err
	}
	items := make([]reply, size)
	for i := range items {
		if items[i], err = c.receive(); err != nil {
			return reply{}, err
		}
	}
	return reply{items: items}, nil
}

// fields reads a list in which names and values alternate.
func (r reply) fields() map[string]string {
	fields := map[string]string{}
	for i := 0; i+1 < len(r.items); i += 2 {
		fields[r.items[i].text] = r.items[i+1].text
	}
	return fields
}
