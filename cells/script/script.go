// Package script answers models and gates from a file of responses.
//
// The file is an object. A request takes the entry under its own digest, or
// else under its cell's path, or else under its cell's id. Under a path or an
// id, a list is a queue that gives each request the next item; any other entry
// answers every request alike.
package script

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/internal/decision"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

const executorName = "scripted"

// Responses are scripted answers. They are safe for concurrent use.
type Responses struct {
	hasQueues, hasSharedQueues, hasDigests, hasLegacyRefs bool

	mu      sync.Mutex // guards what is in the entries
	entries map[string]*entry
}

type entry struct {
	always  value.Value // absent for a queue
	queue   []value.Value
	matched bool
}

// Read reads a file of responses.
func Read(doc *document.Document) (*Responses, error) {
	check := document.Checker{Code: string(organism.ParseFailed)}
	if !check.Object(doc.Root()) {
		return nil, check.Problems.Err()
	}
	r := &Responses{entries: map[string]*entry{}}
	for key, v := range doc.Root().Value.Members() {
		e := &entry{always: v}
		switch {
		case key == "$schema":
			continue
		case value.IsLegacyRef(key):
			r.hasLegacyRefs = true
		case value.IsRef(key):
			r.hasDigests = true
		case v.Kind() == value.KindList:
			r.hasQueues, e = true, &entry{queue: slices.Collect(v.Items())}
			r.hasSharedQueues = r.hasSharedQueues || !strings.Contains(key, "/")
		}
		r.entries[key] = e
	}
	return r, nil
}

// HasQueues reports whether answers depend on the order of requests, so that a
// run must make them one by one.
func (r *Responses) HasQueues() bool { return r.hasQueues }

// HasSharedQueues reports whether a queue stands under an id, which many cells
// may have, and not under the path of one.
func (r *Responses) HasSharedQueues() bool { return r.hasSharedQueues }

// Covers reports whether some key is for the request, even one whose queue has run out.
func (r *Responses) Covers(request *scheduler.Request) bool {
	return slices.ContainsFunc(r.keysOf(request), func(key string) bool { return r.entries[key] != nil })
}

// Skip takes from its queue the response that an earlier process gave to a request.
func (r *Responses) Skip(request *scheduler.Request) { r.take(r.keysOf(request)) }

// Recall is a [scheduler.Host]'s Recalled, for a run whose model answers are all scripted.
func (r *Responses) Recall(request *scheduler.Request, answer scheduler.Answer) {
	if answer.Status == "" && answer.Executor == executorName && request.Question != nil {
		r.Skip(request)
	}
}

// Model is a [scheduler.Executor] for agents and classifiers.
func (r *Responses) Model(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	key, reply := r.take(r.keysOf(request))
	answer := scheduler.Answer{Output: reply, Executor: executorName}
	switch {
	case key == "":
		return answer, organism.Failf(organism.EffectUnbound,
			"no scripted response is for %s; add the key %q to the responses", request.Path, request.Cell.ID)
	case reply.IsZero():
		return answer, organism.Failf(organism.EffectUnbound,
			"the scripted responses for %s have run out; add one to the list under the key %q", request.Path, key)
	}
	return answer, nil
}

// Gate is a [scheduler.Executor] for gates. One that has no response waits.
func (r *Responses) Gate(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	_, reply := r.take(r.keysOf(request))
	if reply.IsZero() {
		return scheduler.Answer{}, scheduler.ErrWaiting
	}
	answer := decision.Read(request.Question.Output, reply)
	answer.Executor = executorName
	return answer, nil
}

// Unused returns, sorted, the keys that have matched no request so far. A key
// that matched but gave way to a more specific one is not among them.
func (r *Responses) Unused() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var unused []string
	for key, e := range r.entries {
		if !e.matched {
			unused = append(unused, key)
		}
	}
	slices.Sort(unused)
	return unused
}

// keysOf lists the keys that match a request, the most specific first.
func (r *Responses) keysOf(request *scheduler.Request) []string {
	var keys []string
	if r.hasDigests {
		keys = append(keys, request.Body.Digest().String())
	}
	if r.hasLegacyRefs {
		keys = append(keys, legacyRef(request.Body))
	}
	if request.Confirm { // apart from the cell's own answers
		return append(keys, request.Path+"#confirm", request.Cell.ID+"#confirm")
	}
	return append(keys, request.Path, request.Cell.ID)
}

// take returns the first of the keys that has an entry, or "", and that entry's
// next reply, which is absent if its queue is empty.
func (r *Responses) take(keys []string) (first string, reply value.Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		e := r.entries[key]
		if e == nil {
			continue
		}
		e.matched = true
		if first == "" {
			first, reply = key, e.next()
		}
	}
	return first, reply
}

func (e *entry) next() value.Value {
	if len(e.queue) == 0 {
		return e.always
	}
	head := e.queue[0]
	e.queue = e.queue[1:]
	return head
}
