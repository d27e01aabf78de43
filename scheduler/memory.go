package scheduler

import (
	"context"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Memory is a [Store] that lasts as long as the process. The zero Memory is empty.
type Memory struct {
	mu      sync.Mutex
	entries map[memoryKey]value.Value
	blobs   map[value.Digest][]byte
}

type memoryKey struct{ table, name, key string }

func (s *Memory) get(key memoryKey) (value.Value, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[key], nil
}

func (s *Memory) set(key memoryKey, v value.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries == nil {
		s.entries = map[memoryKey]value.Value{}
	}
	s.entries[key] = v
}

// Blob implements [Store].
func (s *Memory) Blob(_ context.Context, digest value.Digest) ([]byte, error) {
	s.mu.Lock()
	data, ok := s.blobs[digest]
	s.mu.Unlock()
	if !ok {
		return nil, NoBlob(digest)
	}
	return slices.Clone(data), nil
}

// PutBlob implements [Store].
func (s *Memory) PutBlob(_ context.Context, data []byte) (value.Digest, error) {
	digest, kept := value.Sum(data), slices.Clone(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blobs == nil {
		s.blobs = map[value.Digest][]byte{}
	}
	s.blobs[digest] = kept
	return digest, nil
}

// Value implements [Store].
func (s *Memory) Value(_ context.Context, ref string) (value.Value, error) {
	return s.get(memoryKey{table: "values", name: ref})
}

// PutValue implements [Store].
func (s *Memory) PutValue(_ context.Context, v value.Value) error {
	s.set(memoryKey{table: "values", name: v.Digest().String()}, v)
	s.set(memoryKey{table: "values", name: v.LegacyRef()}, v)
	return nil
}

// Slot implements [Store].
func (s *Memory) Slot(_ context.Context, name, key string) (value.Value, error) {
	return s.get(memoryKey{"slots", name, key})
}

// SetSlot implements [Store].
func (s *Memory) SetSlot(_ context.Context, name, key string, v value.Value) error {
	s.set(memoryKey{"slots", name, key}, v)
	return nil
}

// Manifest implements [Store].
func (s *Memory) Manifest(_ context.Context, ref string) (value.Value, error) {
	return s.get(memoryKey{table: "manifests", name: ref})
}

// PutManifest implements [Store].
func (s *Memory) PutManifest(_ context.Context, m *organism.Manifest) error {
	for _, each := range m.Tree() {
		s.set(memoryKey{table: "manifests", name: each.Digest.String()}, each.Value)
		if ref, source := each.Legacy(); ref != "" {
			s.set(memoryKey{table: "manifests", name: ref}, source)
		}
	}
	return nil
}
