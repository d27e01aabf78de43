package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Providers take tool names of at most this length, without these characters.
const maxNameLength = 64

var unfit = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// toolNames holds the name by which a provider knows each of a cell's callees.
type toolNames map[string]string

func nameTools(callees []organism.Callee) toolNames {
	names := toolNames{}
	for _, callee := range callees {
		name := unfit.ReplaceAllString(callee.Name, "_")
		clashes := name != callee.Name && slices.ContainsFunc(callees, func(other organism.Callee) bool {
			return other.Name != callee.Name && unfit.ReplaceAllString(other.Name, "_") == name
		})
		if clashes || len(name) > maxNameLength {
			digest := value.Text(callee.Name).Digest()
			suffix := fmt.Sprintf("_%x", digest[:4])
			name = name[:min(len(name), maxNameLength-len(suffix))] + suffix
		}
		names[callee.Name] = name
	}
	return names
}

// resolve returns calls as the scheduler takes them. A name that was never
// offered stays as it is, for the scheduler to refuse.
func (names toolNames) resolve(calls []Call) (value.Value, error) {
	resolved := make([]value.Value, len(calls))
	for i, call := range calls {
		// Some servers give no arguments at all to a tool that takes none.
		inputs, err := value.Parse([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")))
		if err != nil {
			return value.Value{}, organism.Failf(organism.EffectUnparseable, "the arguments for %q are not JSON: %v", excerpt(call.Name), err)
		}
		tool := call.Name
		for ours, theirs := range names {
			if theirs == call.Name {
				tool = ours
			}
		}
		resolved[i] = value.Object().With("id", value.Text(call.ID)).With("inputs", inputs).With("tool", value.Text(tool))
	}
	return value.List(resolved...), nil
}
