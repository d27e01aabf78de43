package morph

import (
	"fmt"

	"github.com/morphogen-go/morphogen/organism/document"
)

// fault says why a value cannot be used. Its position is only looked up if it is reported.
type fault struct {
	at            document.Node
	message, hint string
	atKey         bool
	mistyped      bool
}

func faultAt(n document.Node, format string, args ...any) *fault {
	return &fault{at: n, message: fmt.Sprintf(format, args...)}
}

func mistyped(n document.Node, want string) *fault {
	got := n.Value.Kind().String()
	if n.Value.IsScalar() {
		got = n.Value.Excerpt()
	}
	return &fault{at: n, message: "expected " + want + ", got " + got, mistyped: true}
}

func (f *fault) withHint(hint string) *fault {
	f.hint = hint
	return f
}

func (f *fault) problem() document.Problem {
	if f.atKey {
		return f.at.KeyProblem("%s", f.message).WithHint(f.hint)
	}
	return f.at.Problem("%s", f.message).WithHint(f.hint)
}

func (r *reader) note(code string, f *fault) {
	if len(r.notes) > maxNotes {
		return
	}
	p := f.problem()
	if len(r.notes) == maxNotes {
		p.Message, p.Hint = "more is wrong from here on than is listed", ""
	}
	p.Code = code
	r.notes = append(r.notes, p)
}

// drop notes that a fault costs the morph the part at n.
func (r *reader) drop(n document.Node, f *fault) {
	if len(r.notes) > maxNotes {
		return
	}
	part := n.Problem("").Path
	if part == f.problem().Path {
		part = "it"
	}
	f.message += ", so " + part + " is dropped"
	r.note(Dropped, f)
}

// maxNotes bounds the work of finding positions in a file that is all mistakes.
const maxNotes = 200
