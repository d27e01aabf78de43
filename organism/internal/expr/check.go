package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

func (t Type) cel() *types.Type {
	switch t {
	case Text:
		return types.StringType
	case Bool:
		return types.BoolType
	case List:
		return types.NewListType(types.DynType)
	case TextList:
		return types.NewListType(types.StringType)
	default:
		return types.DynType
	}
}

// newScope declares those of vars that an expression can name. Of two with one
// name, the later counts.
func newScope(vars []Var) *checker.Env {
	lang := language()
	scope := must(checker.NewEnv(lang.syntax.Container, lang.syntax.CELTypeProvider(), checker.ValidatedDeclarations(lang.signatures)))
	var declared []*decls.VariableDecl
	seen := map[string]bool{}
	for _, v := range slices.Backward(vars) {
		if isIdentifier(v.Name) && !seen[v.Name] {
			seen[v.Name] = true
			declared = append(declared, decls.NewVariable(v.Name, v.Type.cel()))
		}
	}
	return must(scope, scope.AddIdents(declared...))
}

func check(tree *ast.AST, source common.Source, scope *checker.Env, want Type) *CompileError {
	loosen(tree)
	checked, faults := checker.Check(tree, source, scope)
	if all := faults.GetErrors(); len(all) > 0 {
		return at(all[0].Location, explainTypeFault(checked, all[0]))
	}
	got, wanted := checked.GetType(checked.Expr().ID()), want.cel()
	if !mayBe(got, wanted) {
		return atStart(fmt.Sprintf("the result is %s, but must be %s", typeName(got), typeName(wanted)))
	}
	return nil
}

// mayBe reports whether a result of one type can turn out to be what is wanted.
func mayBe(got, wanted *types.Type) bool {
	switch {
	case got.Kind() == types.DynKind || wanted.Kind() == types.DynKind:
		return true
	case got.TypeName() == types.OptionalType.TypeName():
		return mayBe(got.Parameters()[0], wanted)
	case got.Kind() == types.TimestampKind || got.Kind() == types.DurationKind:
		return wanted.Kind() == types.StringKind
	case got.Kind() == types.ListKind && wanted.Kind() == types.ListKind:
		return mayBe(got.Parameters()[0], wanted.Parameters()[0])
	}
	return got.Kind() == wanted.Kind()
}

// typeName is kindName, with the kind of a list's items if that is known.
func typeName(t *types.Type) string {
	if t.Kind() != types.ListKind {
		return kindName(t)
	}
	if item := t.Parameters()[0]; item.Kind() != types.DynKind {
		return "a list that holds " + kindName(item)
	}
	return kindName(t)
}

// explainTypeFault says what evaluation would, since the checker's own words
// describe the loosened tree.
func explainTypeFault(tree *ast.AST, fault *common.Error) string {
	var e ast.Expr
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(candidate ast.Expr) {
		if candidate.ID() == fault.ExprID {
			e = candidate
		}
	}))
	kind := func(e ast.Expr) string { return typeName(tree.GetType(e.ID())) }
	says := func(words string) bool { return e != nil && strings.Contains(fault.Message, words) }
	switch {
	case says("expected type 'bool'"):
		return notCondition(kind(e)).Error()
	case says("expected type 'optional"):
		return notOptional(kind(e)).Error()
	case says("range of a comprehension"):
		return notIterable(kind(e)).Error()
	case says("field selection") && e.Kind() == ast.SelectKind:
		return noParts(kind(e.AsSelect().Operand()), types.String(e.AsSelect().FieldName())).Error()
	case says("overload for '" + operators.Conditional):
		return notCondition(kind(e.AsCall().Args()[0])).Error()
	case says("no matching overload"), says("field selection"):
		var kinds []string
		for _, operand := range operands(e.AsCall()) {
			kinds = append(kinds, kind(operand))
		}
		return cannotApply(e.AsCall().FunctionName(), kinds).Error()
	}
	return fault.Message
}
