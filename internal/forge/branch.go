package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// NewBranchName returns a name, made of an idea's first words, that no branch or tag has.
func (r *Repo) NewBranchName(ctx context.Context, idea string) (string, error) {
	const mostWords, longest = 5, 40
	words := strings.FieldsFunc(strings.ToLower(idea), func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) })
	slug := []rune(strings.Join(words[:min(mostWords, len(words))], "-"))
	if len(slug) == 0 {
		slug = []rune("work")
	}
	listed, err := r.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags") // "git merge" prefers a tag
	taken, stem := strings.Split(listed, "\n"), "morph/"
	if slices.Contains(taken, "morph") { // so git can make no folder of that name
		stem = "morph-"
	}
	stem += strings.TrimSuffix(string(slug[:min(longest, len(slug))]), "-")
	name := stem
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.HasPrefix(other+"/", name+"/") }); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name, err
}

// moveBranch points a branch at a commit, unless it is in use or someone else has added to it.
func (r *Repo) moveBranch(ctx context.Context, name, commit string) error {
	r.registry.Lock()
	defer r.registry.Unlock()
	ref := "refs/heads/" + name
	if _, err := r.git(ctx, "check-ref-format", ref); err != nil {
		return fmt.Errorf("%q is no name for a branch", name)
	}
	if tip, err := r.git(ctx, "rev-parse", "--verify", "--quiet", ref); err == nil {
		if tip == commit {
			return nil
		}
		if _, err := r.git(ctx, "rev-parse", "--verify", "--quiet", r.keptRefs+tip); err != nil {
			return fmt.Errorf(`the branch %s has a commit that the pipeline did not make; keep it under another name, with "git branch -m %[1]s NAME"`, name)
		}
	}
	r.unlock(ref)
	if _, err := r.git(ctx, "branch", "--force", "--", name, commit); err != nil {
		return fmt.Errorf("%w; if you have %s checked out, switch to another branch", err, name)
	}
	return nil
}
