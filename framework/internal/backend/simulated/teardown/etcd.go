package teardown

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
)

// maxTxnOps is etcd's default limit on the operations of one transaction.
const maxTxnOps = 128

// etcd speaks to the JSON gateway of an etcd that listens on a Unix socket.
type etcd struct{ http *http.Client }

func dialEtcd(socket string) etcd {
	return etcd{&http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}}
}

type keyRange struct {
	Key            []byte `json:"key"`
	RangeEnd       []byte `json:"range_end,omitempty"`
	KeysOnly       bool   `json:"keys_only,omitempty"`
	MinModRevision int64  `json:"min_mod_revision,omitempty"`
}

type keyValue struct {
	Key, Value []byte
	Created    int64 `json:"create_revision,string"`
}

// reply is what etcd answers to a range or a transaction.
type reply struct {
	Header struct {
		Revision int64 `json:",string"`
	}
	Kvs       []keyValue
	Responses []struct {
		Range struct{ Kvs []keyValue } `json:"response_range"`
	}
}

// keys returns the API server's keys, without their values, that were written at or after a revision, and the revision that etcd is at.
func (e etcd) keys(ctx context.Context, since int64) (keys []keyValue, revision int64, err error) {
	r, err := e.call(ctx, "range", keyRange{Key: []byte("/registry/"), RangeEnd: []byte("/registry0"), KeysOnly: true, MinModRevision: since})
	return r.Kvs, r.Header.Revision, err
}

// values returns those of the keys that still exist.
func (e etcd) values(ctx context.Context, keys []string) (found []keyValue, err error) {
	r, err := e.each(ctx, "request_range", keys)
	for _, response := range r.Responses {
		found = append(found, response.Range.Kvs...)
	}
	return found, err
}

// delete returns the revision that etcd is at afterwards.
func (e etcd) delete(ctx context.Context, keys []string) (revision int64, err error) {
	r, err := e.each(ctx, "request_delete_range", keys)
	return r.Header.Revision, err
}

// each applies one operation to many keys, in as few transactions as it can.
func (e etcd) each(ctx context.Context, operation string, keys []string) (all reply, err error) {
	for chunk := range slices.Chunk(keys, maxTxnOps) {
		var request struct {
			Success []map[string]keyRange `json:"success"`
		}
		for _, key := range chunk {
			request.Success = append(request.Success, map[string]keyRange{operation: {Key: []byte(key)}})
		}
		r, err := e.call(ctx, "txn", request)
		if err != nil {
			return reply{}, err
		}
		all.Header, all.Responses = r.Header, append(all.Responses, r.Responses...)
	}
	return all, nil
}

func (e etcd) call(ctx context.Context, method string, request any) (r reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return r, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/v3/kv/"+method, bytes.NewReader(body))
	if err != nil {
		return r, err
	}
	resp, err := e.http.Do(req)
	if err != nil {
		return r, fmt.Errorf("etcd %s: %w", method, err)
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(resp.Body); err != nil {
		return r, fmt.Errorf("etcd %s: %w", method, err)
	}
	if resp.StatusCode != http.StatusOK {
		return r, fmt.Errorf("etcd %s: %s: %s", method, resp.Status, bytes.TrimSpace(body))
	}
	err = json.Unmarshal(body, &r)
	return r, err
}
