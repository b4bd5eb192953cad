package replica

import (
	"context"
	"errors"
	"slices"
)

// The numbers of the fields in etcd's API, which has kept them since its version 3.0.
const (
	responseHeader, headerRevision                  = 1, 3
	rangeKey, rangeEnd, rangeSerializable, rangeKVs = 1, 2, 7, 2
	txnSuccess, opDelete                            = 2, 3
	watchCreate, watchCanceled, watchEvents         = 1, 4, 11
	eventDeletes, eventKV                           = 1, 2
	kvKey, kvCreated, kvModified, kvValue           = 1, 2, 3, 5
)

// maxTxnOps is etcd's default limit on the operations of one transaction.
const maxTxnOps = 128

// allKeys is the range that etcd takes for every key.
func allKeys() message { return message{}.with(rangeKey, []byte{0}).with(rangeEnd, []byte{0}) }

func revisionOf(response message) int64 { return response.bytes(responseHeader).number(headerRevision) }

func entryOf(kv message) *Entry {
	key := string(kv.bytes(kvKey))
	return &Entry{Location: locate(key), Created: kv.number(kvCreated), key: key, modified: kv.number(kvModified), value: kv.bytes(kvValue)}
}

// revision returns that of the latest write. A lone member need not ask a quorum for it.
func (c connection) revision(ctx context.Context) (int64, error) {
	response, err := c.call(ctx, "KV/Range", message{}.with(rangeKey, []byte{0}).withTrue(rangeSerializable))
	return revisionOf(response), err
}

// list returns all that etcd holds, and its revision.
func (c connection) list(ctx context.Context) (entries []*Entry, revision int64, err error) {
	response, err := c.call(ctx, "KV/Range", allKeys())
	for _, kv := range response.repeated(rangeKVs) {
		entries = append(entries, entryOf(kv))
	}
	return entries, revisionOf(response), err
}

// delete returns the revision that etcd is at afterwards.
func (c connection) delete(ctx context.Context, entries []*Entry) (revision int64, err error) {
	for chunk := range slices.Chunk(entries, maxTxnOps) {
		var txn message
		for _, entry := range chunk {
			txn = txn.with(txnSuccess, message{}.with(opDelete, message{}.with(rangeKey, []byte(entry.key))))
		}
		response, err := c.call(ctx, "KV/Txn", txn)
		if err != nil {
			return 0, err
		}
		revision = revisionOf(response)
	}
	return revision, nil
}

// watch returns once etcd has promised to send every later change.
func (c connection) watch(ctx context.Context) (stream, error) {
	s, err := c.open(ctx, "Watch/Watch", message{}.with(watchCreate, allKeys()))
	if err != nil {
		return stream{}, err
	}
	if _, err = s.changes(); err != nil {
		s.Body.Close()
	}
	return s, err
}

// changes returns the next that a watch sends. Those of one revision come together.
func (s stream) changes() (changes []Change, err error) {
	response, err := s.next()
	if err != nil {
		return nil, err
	}
	if response.number(watchCanceled) != 0 {
		return nil, errors.New("etcd has cancelled the watch")
	}
	for _, event := range response.repeated(watchEvents) {
		changes = append(changes, Change{Entry: entryOf(event.bytes(eventKV)), Gone: event.number(eventDeletes) != 0})
	}
	return changes, nil
}
