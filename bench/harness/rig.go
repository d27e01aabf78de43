package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A Rig holds what the contenders of one race set up, and takes it all down
// afterwards, so that no server is about during another race.
type Rig struct {
	undo []func() error
}

// Defer has f called by [Rig.Close], before all that was deferred earlier.
func (r *Rig) Defer(f func() error) {
	r.undo = append(r.undo, f)
}

// Close takes everything down.
func (r *Rig) Close() (err error) {
	for _, f := range slices.Backward(r.undo) {
		err = errors.Join(err, f())
	}
	return err
}

// TempDir makes a folder that lasts as long as the rig. The default is below
// /var/tmp because /tmp is often in memory, where a sync costs nothing.
func (r *Rig) TempDir() (string, error) {
	dir, err := os.MkdirTemp(cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"), "morphogen-bench-")
	if err != nil {
		return "", err
	}
	r.Defer(func() error { return os.RemoveAll(dir) })
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return "", err
	}
	if system.Type == unix.TMPFS_MAGIC {
		return "", fmt.Errorf("%s is in memory, where a sync costs nothing; set TMPDIR to a folder on a disk", dir)
	}
	return dir, nil
}
