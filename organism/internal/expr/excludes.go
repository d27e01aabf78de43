package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// Excludes reports whether two conditions over the same one variable are
// provably never both true. False means only that no proof was found.
func (p *Program) Excludes(q *Program) bool {
	if p.subject != q.subject {
		return false
	}
	for _, a := range p.claims {
		if slices.ContainsFunc(q.claims, a.contradicts) {
			return true
		}
	}
	return false
}

// A claim says how a subexpression stands to a constant.
type claim struct {
	subject  string // a fingerprint
	outcomes outcome
	bound    datum
}

// claimsOf returns what follows if e evaluates to holds.
func claimsOf(e ast.Expr, holds types.Bool) []claim {
	claims := []claim{{fingerprint(e), same, holds}}
	call := e.AsCall()
	switch function, args := call.FunctionName(), call.Args(); {
	case function == operators.LogicalNot:
		return append(claims, claimsOf(args[0], !holds)...)
	case function == operators.LogicalAnd && holds == types.True, function == operators.LogicalOr && holds == types.False:
		return append(append(claims, claimsOf(args[0], holds)...), claimsOf(args[1], holds)...)
	case accepted(function) != 0:
		outcomes := accepted(function)
		if !holds {
			outcomes = ^outcomes
		}
		return append(claims, comparisonClaim(args[0], outcomes, args[1]))
	}
	return claims
}

func comparisonClaim(left ast.Expr, outcomes outcome, right ast.Expr) claim {
	if left.Kind() == ast.LiteralKind {
		left, outcomes, right = right, outcomes.mirrored(), left
	}
	if right.Kind() == ast.LiteralKind {
		bound, _ := adopt(right.AsLiteral()) // the planner has accepted it
		return claim{fingerprint(left), outcomes, bound}
	}
	// With no constant, the subject is the order of the two sides.
	return claim{fingerprint(left) + "<=>" + fingerprint(right), outcomes, types.IntZero}
}

func (o outcome) mirrored() outcome { return o&(same|unrelated) | (o&below)<<2 | (o&above)>>2 }

func (a claim) contradicts(b claim) bool {
	if a.subject != b.subject {
		return false
	}
	allow := func(x, y outcome) bool { return a.outcomes&x != 0 && b.outcomes&y != 0 }
	var m meter
	order, related := compare(&m, a.bound, b.bound)
	switch {
	case equal(&m, a.bound, b.bound):
		return a.outcomes&b.outcomes == 0
	case !related:
		return (a.outcomes|b.outcomes)&unrelated == 0
	case order > 0:
		return b.contradicts(a)
	}
	// The subject is below b's bound, or above a's, or of another kind.
	return !allow(below|same|above, below) && !allow(above, same|above) && !allow(unrelated, unrelated)
}

// fingerprint returns a text that two trees share only if they are the same.
func fingerprint(e ast.Expr) string {
	var text strings.Builder
	ast.PreOrderVisit(e, ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.LiteralKind:
			fmt.Fprintf(&text, "%T %#v;", e.AsLiteral(), e.AsLiteral())
		case ast.IdentKind:
			fmt.Fprintf(&text, "name %s;", e.AsIdent())
		case ast.SelectKind:
			fmt.Fprintf(&text, "field %q %t;", e.AsSelect().FieldName(), e.AsSelect().IsTestOnly())
		case ast.CallKind:
			c := e.AsCall()
			fmt.Fprintf(&text, "call %s %t %d;", c.FunctionName(), c.IsMemberFunction(), len(c.Args()))
		case ast.ListKind:
			fmt.Fprintf(&text, "list %d %v;", e.AsList().Size(), e.AsList().OptionalIndices())
		case ast.MapKind:
			text.WriteString("map")
			for _, entry := range e.AsMap().Entries() {
				fmt.Fprintf(&text, " %t", entry.AsMapEntry().IsOptional())
			}
			text.WriteString(";")
		case ast.ComprehensionKind:
			c := e.AsComprehension()
			fmt.Fprintf(&text, "loop %q %q %q;", c.IterVar(), c.IterVar2(), c.AccuVar())
		}
	}))
	return text.String()
}
