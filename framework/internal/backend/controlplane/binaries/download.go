package binaries

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// downloader gets files over HTTP, and tries again after a failure that may pass.
type downloader struct {
	stall   time.Duration // how long a server may send nothing
	backoff wait.Backoff
}

// refusal is an answer that another attempt would not change.
type refusal struct{ error }

// file saves a download in the scratch directory, and returns its path if it has the checksum.
func (d downloader) file(ctx context.Context, j job, url string, digest hash.Hash, sum string) (string, error) {
	j.say("downloading %s", url)
	file := j.scratch.File("download")
	return file, d.get(ctx, j, url, func(body io.Reader) error {
		digest.Reset()
		if err := save(file, io.TeeReader(body, digest)); err != nil {
			return err
		}
		if got := hex.EncodeToString(digest.Sum(nil)); !strings.EqualFold(got, sum) {
			return fmt.Errorf("it has checksum %s, but %.128q is published", got, sum)
		}
		return nil
	})
}

func (d downloader) text(ctx context.Context, j job, url string) (string, error) {
	var text []byte
	err := d.get(ctx, j, url, func(body io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(body, 8<<20))
		return err
	})
	return string(text), err
}

func (d downloader) get(ctx context.Context, j job, url string, read func(io.Reader) error) error {
	var last error
	err := wait.ExponentialBackoffWithContext(ctx, d.backoff, func(ctx context.Context) (bool, error) {
		if last != nil {
			j.say("trying %s again: %v", url, last)
		}
		last = d.attempt(ctx, url, read)
		return last == nil || errors.As(last, new(refusal)), nil
	})
	if last != nil {
		return fmt.Errorf("get %s: %w", url, last)
	}
	return err
}

func (d downloader) attempt(ctx context.Context, url string, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(d.stall, func() { cancel(fmt.Errorf("nothing arrived for %s", d.stall)) })
	defer stalled.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return refusal{err}
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusOK:
		return read(io.TeeReader(resp.Body, onWrite(func() { stalled.Reset(d.stall) })))
	case code >= http.StatusInternalServerError, code == http.StatusTooManyRequests, code == http.StatusRequestTimeout:
		return errors.New(resp.Status)
	}
	return refusal{errors.New(resp.Status)}
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func save(file string, content io.Reader) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}
