package morphs

import (
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/gitquery"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// surroundings are what a morph's standing depends on, beside its file and the settings.
type surroundings struct {
	folders Folders
	now     time.Time
	branch  func() string
}

func (c *Catalog) surroundings(now time.Time) surroundings {
	return surroundings{c.folders, now, sync.OnceValue(func() string { return gitquery.Branch(c.folders.Project) })}
}

// lulls says which condition does not hold.
func (s surroundings) lulls(when *morph.When) string {
	world := morph.World{OS: runtime.GOOS, Now: s.now, Files: os.DirFS(s.folders.Project), Getenv: os.Getenv}
	if when != nil && when.Branch != "" {
		world.Branch = s.branch()
	}
	return when.Asleep(world)
}

// stirs reports whether a morph is now to wake or to sleep, or has other code to approve.
func (s surroundings) stirs(m *Morph) bool {
	return (m.Status == Live || m.Status == Asleep) && s.lulls(m.File.When) != m.Reason || m.Code != nil && m.Code.HasChanged()
}
