package morphs

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/feed/helper"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism/value"
)

// HelperStatus is how a morph's helper stands.
type HelperStatus struct {
	helper.Status `json:",inline"`
	Port          int `json:"port,omitzero"`
}

// HelperHeld is the state of a helper that waits for trust or approval.
const HelperHeld helper.State = "held"

// String returns what a panel's footer says.
func (h *HelperStatus) String() string {
	switch {
	case h.State != helper.Running:
		return "helper " + string(h.State)
	case h.Port == 0:
		return "helper on"
	}
	return fmt.Sprintf("helper on :%d", h.Port)
}

// supervision is a morph's helper, while this process runs it.
type supervision struct {
	changing sync.Mutex // held while one starts or stops
	spec     helper.Spec

	mu      sync.Mutex
	running *helper.Helper
	since   time.Time
}

func (v *supervision) current() *helper.Helper {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.running
}

func (v *supervision) replace(start func() *helper.Helper) {
	if old := v.current(); old != nil {
		old.Stop()
	}
	next := start()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.running, v.since = next, time.Now()
}

// helperPatience is how long pulses and commands wait for a helper to open its port.
const helperPatience = 10 * time.Second

// isAwaited reports whether a pulse would fail only for being early.
func (v *supervision) isAwaited() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.running != nil && v.running.Status().State == helper.Starting && time.Since(v.since) < helperPatience
}

// helperSpec says where the helper of a morph, which must have one, is found.
func (f Folders) helperSpec(m *Morph) helper.Spec {
	spec := helper.Spec{Morph: m.ID, Argv: m.File.Helper.Argv(), Port: m.File.Helper.Port, Project: f.Project, Folders: []string{f.Project}}
	if m.Location == Global { // its own script first, so that no repository can put one in its place
		spec.Folders = slices.Insert(spec.Folders, 0, filepath.Dir(m.Path))
	}
	for _, folder := range f.Searched() {
		if folder.Location == Global { // a link in the project may have come with a clone
			folder.Path, _ = filepath.EvalSymlinks(folder.Path)
		}
		if folder.Location != Team && folder.Path != "" {
			spec.Own = append(spec.Own, folder.Path)
		}
	}
	return spec
}

func (r *Runtime) allowedHelper(m *Morph) (spec helper.Spec, allowed bool) {
	if m.File == nil || m.File.Helper == nil || !m.mayRunHelper() {
		return spec, false
	}
	spec = r.Catalog.folders.helperSpec(m)
	spec.Approved, spec.Secrets = m.Code.Shared, r.Secrets
	return spec, true
}

// supervise leaves the morph with the helper that it may have, if any.
func (s *session) supervise(ctx context.Context, m *Morph) {
	v := &s.helper
	v.changing.Lock()
	defer v.changing.Unlock()
	spec, allowed := s.allowedHelper(m)
	if reflect.DeepEqual(spec, v.spec) {
		return
	}
	v.spec = spec
	v.replace(func() *helper.Helper {
		if !allowed {
			return nil
		}
		changed := func(status helper.Status) {
			if status.State == helper.Running {
				s.feed.refresh()
			}
			kept, _ := value.From(status) // what is not text is not kept
			if !kept.IsZero() {
				s.complain(ctx, m, s.Store.SetSlot(ctx, compile.SlotOf(m.ID), helperKey, kept))
			}
			s.publish(Update{Morph: m})
		}
		changed(helper.Status{State: helper.Starting})
		return helper.Start(ctx, spec, changed)
	})
}

// lendHelper runs the morph's helper until stop, unless a host does.
func (s *session) lendHelper(ctx context.Context, m *Morph) (stop func()) {
	spec, allowed := s.allowedHelper(m)
	if !allowed || s.hasHost() {
		return func() {}
	}
	v := &s.helper
	v.changing.Lock()
	started, ready := context.WithTimeout(ctx, helperPatience)
	defer ready()
	v.replace(func() *helper.Helper {
		return helper.Start(ctx, spec, func(status helper.Status) {
			if status.State != helper.Starting {
				ready()
			}
		})
	})
	<-started.Done()
	return func() {
		defer v.changing.Unlock()
		v.replace(func() *helper.Helper { return nil })
	}
}

func (r *Runtime) helperStatus(ctx context.Context, m *Morph) (*HelperStatus, error) {
	if m.File.Helper == nil {
		return nil, nil
	}
	h := &HelperStatus{Port: m.File.Helper.Port, Status: helper.Status{State: helper.Stopped}}
	switch running := r.session(m).helper.current(); {
	case !m.IsLive():
		h.Reason = m.Unusable().Error()
	case !m.mayRunHelper():
		h.State, h.Reason = HelperHeld, m.withheld("its helper").Error()
	case running != nil:
		h.Status = running.Status()
	case r.session(m).hasHost():
		kept, err := r.Store.Slot(ctx, compile.SlotOf(m.ID), helperKey)
		if !kept.IsZero() {
			h.Status, err = value.To[helper.Status](kept)
		}
		return h, err
	default:
		h.Reason = `it runs while "morphogen serve" does`
	}
	return h, nil
}
