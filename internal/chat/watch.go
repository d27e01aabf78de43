package chat

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/bus"
)

// Watch is for a process that stays. Until ctx ends, it takes in what other
// processes do to the tabs, and tells of changes to the project's files. It
// publishes [bus.SessionStart] once it sees all of them.
func (c *Chat) Watch(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { c.watchFiles(ctx) })
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			c.publish(Tab{}, bus.Error, bus.Facts{Error: "the tabs cannot be read: " + err.Error()})
		}
	}
	report(c.Store.Watch(ctx, func() { report(c.Sync(ctx)) }))
}

// watchFiles looks again and again, since the systems' own notices need a handle
// for each folder or file, and a large project has more than they allow. It
// rests long enough to keep that to a small share of one core.
func (c *Chat) watchFiles(ctx context.Context) {
	const leastRest, restPerWork = 500 * time.Millisecond, 30
	var before map[string]stamp
	for {
		began := time.Now()
		now, err := stampsOf(ctx, c.Folder)
		if changed := differences(before, now); before == nil {
			c.publish(Tab{}, bus.SessionStart, bus.Facts{})
			before = now
		} else if err == nil && len(changed) > 0 {
			c.publish(Tab{}, bus.FilesChanged, bus.Facts{Paths: changed, Count: len(changed)})
			before = now
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(leastRest, restPerWork*time.Since(began))):
		}
	}
}

type stamp struct{ size, modified int64 }

func stampsOf(ctx context.Context, folder string) (map[string]stamp, error) {
	const most = 200_000 // as in a home folder, which is no project
	stamps := map[string]stamp{}
	err := workspace.Walk(ctx, folder, func(name string, entry fs.DirEntry) error {
		if info, err := entry.Info(); err == nil {
			stamps[name] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
		if len(stamps) == most {
			return fs.SkipAll
		}
		return nil
	})
	return stamps, err
}

func differences(before, now map[string]stamp) (names []string) {
	for name, current := range now {
		if old, existed := before[name]; !existed || old != current {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, exists := now[name]; !exists {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
