package command

import (
	"bytes"
	"sync"
)

// A Tail keeps the end of a stream, and may be read while that goes on.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-kept):]...)
	t.data = t.data[max(0, len(t.data)-kept):]
	return len(p), nil
}

// Bytes returns what is kept so far.
func (t *Tail) Bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Clone(t.data)
}
