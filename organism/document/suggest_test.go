package document_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
)

func TestSuggest(t *testing.T) {
	for _, test := range []struct{ got, known, want string }{
		{"knd", "id kind", `did you mean "kind"?`},
		{"di", "id kind", `did you mean "id"?`},
		{"MAXSTEPS", "maxStep maxSteps", `did you mean "maxSteps"?`},
		{"max_step", "maxWork maxSteps", `did you mean "maxSteps"?`},
		{"cat", "hat bat rat", `did you mean "bat"?`},
		{"x", "b a", "use one of: b, a"},
		{"colour", "a b c d e f g h i j k l m n o p q", ""},
		{"colour", "", ""},
	} {
		if got := document.Suggest(test.got, strings.Fields(test.known)); got != test.want {
			t.Errorf("%s among %s: got %q, want %q", test.got, test.known, got, test.want)
		}
	}
}

func BenchmarkSuggest(b *testing.B) {
	known := make([]string, 100_000)
	for i := range known {
		known[i] = fmt.Sprint("cell-", i)
	}
	for b.Loop() {
		document.Suggest("cel-54321", known)
	}
}
