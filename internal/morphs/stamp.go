package morphs

import (
	"io/fs"
	"os"
	"slices"
	"time"
)

// A stamp is how a file or folder stood just before it was read. Looking at one
// again costs a tenth of reading it again.
type stamp struct {
	path string
	info fs.FileInfo // nil if there was nothing
	// recent says that another save could still get the same time.
	recent bool
}

// coarsestTime is the step of the times that FAT keeps.
const coarsestTime = 2 * time.Second

type stamps []stamp

func (s *stamps) take(path string) {
	info, _ := os.Stat(path) // reading it will say what is wrong
	*s = append(*s, stamp{path, info, info != nil && time.Since(info.ModTime()) < coarsestTime})
}

// hold reports whether nothing can have been saved since they were taken.
func (s stamps) hold() bool {
	return !slices.ContainsFunc(s, func(s stamp) bool { return s.recent }) && !slices.ContainsFunc(s, stamp.differs)
}

func (s stamp) differs() bool {
	now, _ := os.Stat(s.path)
	if now == nil || s.info == nil {
		return now != nil || s.info != nil
	}
	return !os.SameFile(now, s.info) || now.Size() != s.info.Size() || now.Mode() != s.info.Mode() || !now.ModTime().Equal(s.info.ModTime())
}
