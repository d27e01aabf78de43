package temporal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestCollectingBlobs(t *testing.T) {
	for name, start := range blobStores {
		t.Run(name, func(t *testing.T) {
			address, damage := start(t)
			ctx, began := t.Context(), time.Now()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			s, err := openBlobStore(ctx, address)
			must(err)
			put := func(section, text string) value.Digest {
				digest, err := s.put(ctx, section, []byte(text))
				must(err)
				return digest
			}
			collect := func(after time.Duration, oldestRun time.Time, history string, dryRun bool) string {
				census, err := s.takeCensus(ctx, began.Add(after))
				must(err)
				census.noteRun(oldestRun)
				if err := census.spare(ctx, history); err != nil {
					return err.Error()
				}
				g, err := census.sweep(ctx, dryRun)
				must(err)
				return fmt.Sprintf("%d removed, %d aside", g.Removed.Blobs, g.SetAside.Blobs)
			}

			// A payload names a value, which has two names, and names a file.
			state := value.Text(put(files, strings.Repeat("a file ", 100)).String())
			must(s.PutValue(ctx, state))
			payload := put(runParts, "it holds "+state.LegacyRef()).String()
			put(runParts, "the receipt of a forgotten run")
			lateNamed, lateRead := put(runParts, "a plan").String(), put(runParts, "another plan")
			put(files, scheduler.MarkPrefix+"an edit began")
			put(manifests, `{"cells":[]}`)
			foreign := "files/sha256/" + strings.Repeat("a", 64)
			must(s.write(ctx, foreign, []byte("not ours")))

			const soon, later = grace / 2, 2 * grace
			noRun := began.Add(later)
			expect := func(what, got, want string) {
				t.Helper()
				if !strings.HasSuffix(got, want) {
					t.Fatalf("%s: got %s, want %s", what, got, want)
				}
			}
			expect("new blobs", collect(soon, noRun, "", false), "0 removed, 0 aside")
			expect("a dry run", collect(later, noRun, "", true), "0 removed, 9 aside")
			expect("old blobs", collect(later, began, payload, false), "0 removed, 3 aside")
			expect("within the grace", collect(soon, began, payload, false), "0 removed, 3 aside")
			_, err = s.part(ctx, lateRead)
			must(err)
			expect("after the grace", collect(later, began, payload+lateNamed, false), "1 removed, 1 aside")
			expect("once the run is forgotten", collect(later, noRun, "", false), "1 removed, 7 aside")
			expect("what was put back", collect(later, noRun, payload, false), "3 removed, 0 aside")
			if v, err := s.Value(ctx, state.Digest().String()); !v.Equal(state) {
				t.Errorf("the value is %s: %v", v, err)
			}
			if data, err := s.readAt(ctx, foreign); data == nil {
				t.Errorf("what is no blob is gone: %v", err)
			}
			damage()
			expect("damage", collect(later, noRun, payload, false), "is damaged")
		})
	}
}

func TestACensusFollowsALinkedFolderOrFails(t *testing.T) {
	ctx, folder, disk := t.Context(), t.TempDir(), t.TempDir()
	if err := os.Symlink(disk, filepath.Join(folder, runParts)); err != nil {
		t.Skip(err)
	}
	s, err := openBlobStore(ctx, folder)
	if err != nil {
		t.Fatal(err)
	}
	file, unwritten := s.PutBlob(ctx, []byte("a file"))
	payload, err := s.put(ctx, runParts, file.Append(nil))
	census, unlisted := s.takeCensus(ctx, time.Now())
	if err := errors.Join(unwritten, err, unlisted); err != nil {
		t.Fatal(err)
	}
	if err := census.spare(ctx, payload.String()); err != nil || len(census.unneeded) > 0 {
		t.Errorf("no use was found for %v: %v", census.unneeded, err)
	}
	if err := os.RemoveAll(disk); err != nil {
		t.Fatal(err)
	}
	if _, err := s.takeCensus(ctx, time.Now()); err == nil {
		t.Error("a link to nowhere passed for an empty folder")
	}
}
