package metrics

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"
)

// answerLimit ends a scrape of a port that speaks no HTTP and stays silent.
const answerLimit = 5 * time.Second

// mostTries is how often a port is asked that is silent or unwilling, as one may be while the process starts.
const mostTries = 3

var errUnwilling = errors.New("no metrics for now")

// Scraper finds the metrics of one process among the ports that it listens on, and reads them.
type Scraper struct {
	// Client reaches the process, and Token is for an endpoint that asks who is there.
	Client *http.Client
	Token  string
	// Listening returns the process's addresses.
	Listening func() []netip.AddrPort

	mu sync.Mutex
	// endpoints has for each address that has been tried the URL of its metrics, or "".
	endpoints map[netip.AddrPort]string
	tries     map[netip.AddrPort]int
	certain   string // the URL that has the controllers' metrics
}

// Read returns the zero Reading if the process has no metrics, or has none yet.
// It returns an error only for metrics that were there before.
func (s *Scraper) Read(ctx context.Context) (found Reading, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.certain != "" {
		return s.get(ctx, s.certain)
	}
	if s.endpoints == nil {
		s.endpoints, s.tries = map[netip.AddrPort]string{}, map[netip.AddrPort]int{}
	}
	for _, address := range s.Listening() {
		r := s.try(ctx, address)
		if r.Certain() {
			s.certain = s.endpoints[address]
			return r, nil
		}
		found.Unfinished = append(found.Unfinished, r.Unfinished...)
	}
	return found, nil
}

func (s *Scraper) try(ctx context.Context, address netip.AddrPort) Reading {
	if endpoint, tried := s.endpoints[address]; tried {
		if endpoint == "" {
			return Reading{}
		}
		r, _ := s.get(ctx, endpoint)
		return r
	}
	host := address
	if address.Addr().IsUnspecified() {
		host = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	// HTTPS comes first, because a Go server logs a plain request to its TLS port as an error.
	passing := false
	for _, scheme := range []string{"https", "http"} {
		endpoint := (&url.URL{Scheme: scheme, Host: host.String(), Path: "/metrics"}).String()
		r, err := s.get(ctx, endpoint)
		if err == nil {
			s.endpoints[address] = endpoint
			return r
		}
		passing = errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errUnwilling)
		if _, unanswered := errors.AsType[*url.Error](err); !unanswered || passing {
			break
		}
	}
	if s.tries[address]++; ctx.Err() == nil && (!passing || s.tries[address] >= mostTries) {
		s.endpoints[address] = ""
	}
	return Reading{}
}

func (s *Scraper) get(ctx context.Context, endpoint string) (Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return Reading{}, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Accept-Encoding": {"identity"}}
	resp, err := s.Client.Do(req)
	if err != nil {
		return Reading{}, err
	}
	defer resp.Body.Close()
	switch code := resp.StatusCode; {
	case code >= http.StatusInternalServerError || code == http.StatusUnauthorized || code == http.StatusForbidden:
		return Reading{}, fmt.Errorf("%s: %w: %s", endpoint, errUnwilling, resp.Status)
	case code != http.StatusOK:
		return Reading{}, fmt.Errorf("%s: %s", endpoint, resp.Status)
	}
	return Parse(resp.Body)
}
