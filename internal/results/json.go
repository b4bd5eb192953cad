package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// readJSON reads a file of at most limit bytes. Its errors say that the file is not what it should be, and give the line.
func readJSON[V any](path, what string, limit int64, into *V) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s: not %s: it is larger than %d MiB", path, what, limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(decoded(file), limit+1))
	if err != nil {
		return err
	}
	if int64(len(data)) > limit {
		return tooLarge
	}
	if err = json.Unmarshal(data, into); err == nil {
		return nil
	}
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = mismatch.Offset, fmt.Errorf("unexpected %s", mismatch.Value)
	}
	return fmt.Errorf("%s:%d: not %s: %w", path, 1+bytes.Count(data[:offset], []byte("\n")), what, err)
}
