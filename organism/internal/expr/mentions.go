package expr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// A Mention is a part of a variable that an expression reads.
type Mention struct {
	Var    string
	Fields []string // the way down to the part
	Text   string   // what the part is compared with, or ""
}

// Mentions lists what p plainly reads, for a caller who knows more of the
// variables than their types.
func (p *Program) Mentions() []Mention { return p.mentions }

func mentionsIn(root ast.Expr) []Mention {
	var mentions []Mention
	var bound []string // by a macro, which may hide a variable
	compared := func(part, with ast.Expr) {
		if m, ok := mentionOf(part); ok {
			if m.Text = textOf(with); m.Text != "" {
				mentions = append(mentions, m)
			}
		}
	}
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if m, ok := mentionOf(e); ok && len(m.Fields) > 0 {
			mentions = append(mentions, m)
		}
		if e.Kind() == ast.ComprehensionKind {
			loop := e.AsComprehension()
			bound = append(bound, loop.IterVar(), loop.IterVar2(), loop.AccuVar())
		}
		switch args := e.AsCall().Args(); e.AsCall().FunctionName() {
		case operators.Equals, operators.NotEquals:
			compared(args[0], args[1])
			compared(args[1], args[0])
		case operators.In:
			for _, item := range args[1].AsList().Elements() {
				compared(args[0], item)
			}
		}
	}))
	return slices.DeleteFunc(mentions, func(m Mention) bool { return slices.Contains(bound, m.Var) })
}

// mentionOf reports whether e only picks fields from a name.
func mentionOf(e ast.Expr) (Mention, bool) {
	var whole ast.Expr
	var field string
	switch call := e.AsCall(); {
	case e.Kind() == ast.IdentKind:
		return Mention{Var: e.AsIdent()}, true
	case e.Kind() == ast.SelectKind:
		whole, field = e.AsSelect().Operand(), e.AsSelect().FieldName()
	case slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()):
		whole, field = call.Args()[0], textOf(call.Args()[1])
	}
	if field == "" {
		return Mention{}, false
	}
	m, ok := mentionOf(whole)
	m.Fields = append(m.Fields, field)
	return m, ok
}

func textOf(e ast.Expr) string {
	text, _ := e.AsLiteral().(types.String)
	return string(text)
}
