package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// A commitID is in full. Anything else could be an option, or a name that moves.
type commitID string

func (id *commitID) UnmarshalText(text []byte) error {
	if *id = commitID(text); len(text) < 40 || strings.Trim(string(text), "0123456789abcdef") != "" {
		return errors.New("it is not the full id of a commit")
	}
	return nil
}

// keepHead returns the tree's commit.
func (t tree) keepHead(ctx context.Context) (string, error) {
	commit, err := t.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return "", err
	}
	t.repo.unlock(t.repo.keptRefs + commit)
	_, err = t.repo.git(ctx, "update-ref", t.repo.keptRefs+commit, commit)
	return commit, err
}

// Forget leaves the commits of earlier pipelines to git's gc, unless a branch
// holds them. It is for a repository that is claimed, and whose pipeline is over.
func (r *Repo) Forget(ctx context.Context) error {
	// The star stops at a slash, and so leaves those of the user's other work trees.
	deletions, err := r.git(ctx, "for-each-ref", "--format=delete %(refname)", r.keptRefs+"*")
	if err != nil || deletions == "" {
		return err
	}
	return r.gitTo(ctx, io.Discard, command.Command{Argv: []string{"update-ref", "--stdin"}, Dir: r.Root, Stdin: new(deletions + "\n")})
}

type checkoutRequest struct {
	Commit commitID   `json:"commit"`
	Merge  []commitID `json:"merge"` // each with all of its history
	Pick   commitID   `json:"pick"`  // alone, so that the history stays a line
}

type checkoutResult struct {
	Tree     string `json:"tree,omitzero"`
	Commit   string `json:"commit,omitzero"`
	Conflict string `json:"conflict,omitzero"`
}

func (t tree) checkout(ctx context.Context, in checkoutRequest) (out checkoutResult, err error) {
	out = checkoutResult{Tree: t.name, Commit: string(in.Commit)}
	err = t.create(ctx, out.Commit, out.Commit)
	var steps [][]string
	for _, commit := range in.Merge {
		// No branch will hold this merge, so it is no matter for hooks or signatures.
		steps = append(steps, []string{
			"merge", "--quiet", "--ff", "--no-edit", "--no-autostash", "--no-verify", "--no-verify-signatures", "--no-gpg-sign", string(commit),
		})
	}
	if in.Pick != "" {
		steps = append(steps, []string{"cherry-pick", "--ff", "--keep-redundant-commits", string(in.Pick)})
	}
	if err != nil || len(steps) == 0 {
		return out, err
	}
	for _, step := range steps {
		if _, err := t.git(ctx, step...); err != nil {
			defer t.discard()
			return t.explainMerge(ctx, err)
		}
	}
	out.Commit, err = t.keepHead(ctx)
	return out, err
}

// explainMerge returns the conflict that stopped a merge, or else its error.
func (t tree) explainMerge(ctx context.Context, failure error) (checkoutResult, error) {
	paths, err := t.git(ctx, "diff", "--name-only", "--diff-filter=U")
	if err != nil || paths == "" {
		return checkoutResult{}, fmt.Errorf("cannot merge: %w", failure)
	}
	hunks, err := t.git(ctx, "diff", "--no-ext-diff", "--no-color", "--diff-filter=U")
	var evidence command.Excerpt
	fmt.Fprintf(&evidence, "conflicts in %s\n%s", strings.ReplaceAll(paths, "\n", ", "), hunks)
	return checkoutResult{Conflict: evidence.Text(t.repo.Secrets, maxEvidence)}, err
}

type commitRequest struct {
	Parent  commitID `json:"parent"`
	Message string   `json:"message"`
}

type commitResult struct {
	diffResult
	Commit  string `json:"commit,omitzero"`
	Refusal string `json:"refusal,omitzero"`
}

// commit makes one commit of all that differs from the parent, whatever an agent
// or an earlier call has committed since. The user's hooks have their say.
func (t tree) commit(ctx context.Context, in commitRequest) (out commitResult, err error) {
	parent := string(in.Parent)
	staged, err := t.snapshot(ctx)
	if err != nil {
		return out, err
	}
	if before, err := t.git(ctx, "rev-parse", parent+"^{tree}"); err != nil || before == staged {
		return commitResult{Commit: parent}, err
	}
	if _, err := t.git(ctx, "update-ref", "--no-deref", "HEAD", parent); err != nil {
		return out, err
	}
	if _, refusal := t.git(ctx, "commit", "--quiet", "--cleanup=whitespace", "--message", withoutControls(in.Message)); refusal != nil {
		out.Refusal = refusal.Error()
		out.diffResult, err = t.repo.diff(ctx, parent, staged)
		return out, err
	}
	if out.Commit, err = t.keepHead(ctx); err != nil {
		return out, err
	}
	// A hook may have changed the commit, or only the files. What is checked and
	// reviewed must be the commit.
	if out.diffResult, err = t.repo.diff(ctx, parent, out.Commit); err != nil {
		return out, err
	}
	return out, t.restore(ctx, out.Commit)
}

// withoutControls keeps a model's escapes from the terminal of whoever reads the log.
func withoutControls(message string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, message)
}

type diffResult struct {
	Changes []pipeline.Change `json:"changes"`
	Patch   string            `json:"patch"`
}

// diff uses plumbing, which follows no renames and heeds none of the user's settings.
func (r *Repo) diff(ctx context.Context, from, to string) (out diffResult, err error) {
	counts, err := r.git(ctx, "diff-tree", "-r", "--numstat", "-z", from, to)
	if err != nil || counts == "" {
		return out, err
	}
	for entry := range strings.SplitSeq(strings.TrimSuffix(counts, "\x00"), "\x00") {
		added, rest, _ := strings.Cut(entry, "\t")
		deleted, path, _ := strings.Cut(rest, "\t")
		change := pipeline.Change{Path: strings.ToValidUTF8(path, "\uFFFD")}
		change.Added, _ = strconv.Atoi(added) // "-" for a binary file
		change.Deleted, _ = strconv.Atoi(deleted)
		out.Changes = append(out.Changes, change)
	}
	var patch command.Excerpt
	err = r.gitTo(ctx, &patch, command.Command{Argv: []string{"-c", "core.quotePath=false", "diff-tree", "-r", "--patch", from, to}, Dir: r.Root})
	out.Patch = patch.Text(r.Secrets, maxPatch)
	return out, err
}
