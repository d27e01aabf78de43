package temporal

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Runs go on during a collection, and one may be about to name any blob, even an old
// one that it found it need not write. So a blob that nothing names is only set
// aside, where readers still find it. It goes when a collection that begins later
// by the grace finds it unnamed too.

const (
	// grace is ample for a blob's name to reach a history, and for that to be listed.
	grace       = time.Hour
	blobsAtOnce = 16
	// maxMark is more than the size of a blob of [scheduler.MarkPrefix].
	maxMark = 512
)

var collected = []string{runParts, values, manifests, files}

// A census holds the blobs for which no use has been found yet. It is safe for concurrent use.
type census struct {
	*blobStore
	taken time.Time

	mu        sync.Mutex
	unneeded  map[string]listing // by the key under which each was written
	oldestRun time.Time
}

func (s *blobStore) takeCensus(ctx context.Context, now time.Time) (*census, error) {
	c := &census{blobStore: s, taken: now, oldestRun: now, unneeded: map[string]listing{}}
	for _, place := range []string{"", aside} { // in the order in which another collection may move one
		for _, section := range collected {
			found, err := s.listBlobs(ctx, place+section)
			if err != nil {
				return nil, err
			}
			for key, l := range found {
				key, l.isAside = strings.CutPrefix(key, aside)
				if _, known := c.unneeded[key]; !known {
					c.unneeded[key] = l
				}
			}
		}
	}
	return c, nil
}

func (c *census) noteRun(began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if began.Before(c.oldestRun) {
		c.oldestRun = began
	}
}

// spare keeps each blob that a text mentions, and all that those lead to.
func (c *census) spare(ctx context.Context, text string) error {
	for ref := range value.Mentions(text) {
		for _, section := range collected {
			l, found := c.strike(keyOf(section, ref))
			if !found || section == files && !l.isAside {
				continue
			}
			leads, err := c.leadsOf(ctx, section, ref)
			if err == nil {
				err = c.spare(ctx, leads)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *census) strike(key string) (listing, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, found := c.unneeded[key]
	delete(c.unneeded, key)
	return l, found
}

// leadsOf reads a blob, which puts it back if it is aside, and returns a text that
// mentions what it needs. A damaged one is an error, since that may be anything.
func (c *census) leadsOf(ctx context.Context, section, ref string) (string, error) {
	digest, _ := value.ParseDigest(ref)
	switch section {
	case files:
		_, err := c.read(ctx, keyOf(files, ref))
		return "", err
	case runParts:
		data, err := c.part(ctx, digest)
		return string(data), err
	}
	v, err := c.value(ctx, section, ref)
	if v.IsZero() {
		return "", err
	}
	return fmt.Sprintln(v, v.Digest(), v.LegacyRef()), nil // it is stored under both names
}

// isUnnamed reports whether a run may need such a blob though its history does not
// name it: a manifest that it has spawned, or the mark of an edit. Each is written
// after the run began.
func isUnnamed(key string, l listing) bool {
	return strings.HasPrefix(key, manifests+"/") || strings.HasPrefix(key, files+"/") && l.size < maxMark
}

// sweep is for when all histories have been read.
func (c *census) sweep(ctx context.Context, dryRun bool) (g remote.Garbage, _ error) {
	group, moving := errgroup.WithContext(ctx)
	group.SetLimit(blobsAtOnce)
	for key, l := range c.unneeded {
		var move func(context.Context, string) error
		switch isOld := l.written.Before(c.taken.Add(-grace)); {
		case isUnnamed(key, l) && !l.written.Before(c.oldestRun.Add(-grace)):
		case l.isAside && isOld:
			g.Removed.Add(l.size)
			key, move = aside+key, c.remove
		case l.isAside:
			g.SetAside.Add(l.size)
		case isOld:
			g.SetAside.Add(l.size)
			move = c.setAside
		}
		if move != nil && !dryRun && moving.Err() == nil {
			group.Go(func() error { return move(moving, key) })
		}
	}
	return g, cmp.Or(group.Wait(), ctx.Err())
}

func (s *blobStore) setAside(ctx context.Context, key string) error {
	data, err := s.readAt(ctx, key)
	if data == nil {
		return err
	}
	if err := s.overwrite(ctx, aside+key, data); err != nil {
		return err
	}
	return s.remove(ctx, key)
}

func (s *blobStore) remove(ctx context.Context, key string) error {
	if err := s.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound { // another collection may have been quicker
		return s.explain(err)
	}
	return nil
}
