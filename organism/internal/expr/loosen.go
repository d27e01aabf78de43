package expr

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

// cel-go's checker is stricter than JSON. It is shown looser signatures and a
// loosened tree, in both of which int stands for every number.

// gather adds to the list that a macro builds. Unlike +, it keeps the items' type.
const gather = "@gather"

func newSignatures(env *cel.Env) *checker.Env {
	item := types.NewTypeParamType("T")
	items := types.NewListType(item)
	signatures := must(checker.NewEnv(env.Container, env.CELTypeProvider()))
	functions := []*decls.FunctionDecl{
		must(decls.NewFunction(gather, decls.Overload(gather, []*types.Type{items, items}, items))),
		must(decls.NewFunction(operators.Conditional, decls.Overload(overloads.Conditional, []*types.Type{types.BoolType, items}, item))),
	}
	for name, function := range env.Functions() {
		if name != operators.Conditional && !function.IsDeclarationDisabled() {
			functions = append(functions, loosenFunction(function))
		}
	}
	return must(signatures, signatures.AddFunctions(functions...))
}

func loosenFunction(function *decls.FunctionDecl) *decls.FunctionDecl {
	var options []decls.FunctionOpt
	seen := map[string]bool{}
	for _, o := range function.OverloadDecls() {
		params, result := loosenTypes(o.ArgTypes()), loosenType(o.ResultType())
		switch o.ID() {
		case overloads.AddList:
			params, result = []*types.Type{List.cel(), List.cel()}, List.cel()
		case overloads.ToDyn: // a type parameter costs the checker time
			params = []*types.Type{types.DynType}
		}
		declare := decls.Overload
		if o.IsMemberFunction() {
			declare = decls.MemberOverload
		}
		if signature := fmt.Sprint(o.IsMemberFunction(), params); !seen[signature] {
			seen[signature] = true
			options = append(options, declare(o.ID(), params, result))
		}
	}
	return must(decls.NewFunction(function.Name(), options...))
}

func loosenTypes(strict []*types.Type) []*types.Type {
	loose := make([]*types.Type, len(strict))
	for i, t := range strict {
		loose[i] = loosenType(t)
	}
	return loose
}

func loosenType(t *types.Type) *types.Type {
	switch params := loosenTypes(t.Parameters()); t.Kind() {
	case types.UintKind, types.DoubleKind:
		return types.IntType
	case types.ListKind:
		return types.NewListType(params[0])
	case types.MapKind:
		return types.NewMapType(types.DynType, params[1])
	}
	return t
}

// maxTyped is how many lists, objects and optionals in an expression keep
// their types. Each can nest a type one level deeper, and the checker's time
// grows with the cube of that depth.
const maxTyped = 24

// A loosener rewrites a tree so that the checker lets pass what JSON allows.
type loosener struct {
	ast.ExprFactory
	positions *ast.SourceInfo
	lastID    int64
	typed     int
}

func loosen(tree *ast.AST) {
	l := loosener{ExprFactory: ast.NewExprFactory(), positions: tree.SourceInfo(), lastID: ast.MaxID(tree)}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(l.visit))
}

func (l *loosener) visit(e ast.Expr) {
	switch e.Kind() {
	case ast.LiteralKind:
		switch e.AsLiteral().(type) {
		case types.Double, types.Uint:
			e.SetKindCase(l.NewLiteral(e.ID(), types.IntZero))
		case types.Null:
			l.forgetType(e)
		}
	case ast.ListKind:
		l.limitDepth(e)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			l.forgetType(entry.AsMapEntry().Key())
		}
		l.limitDepth(e)
	case ast.CallKind:
		switch call := e.AsCall(); call.FunctionName() {
		case operators.Add:
			if isGathering(call) {
				e.SetKindCase(l.NewCall(e.ID(), gather, call.Args()...))
			}
		case operators.Conditional: // a list's items may differ in type
			branches := l.NewList(l.newID(), call.Args()[1:], nil)
			e.SetKindCase(l.NewCall(e.ID(), operators.Conditional, call.Args()[0], branches))
		case "optional.of", "of", "ofNonZeroValue", "type": // "of" is as parsed, before its namespace is resolved
			l.limitDepth(e)
		}
	}
}

func (l *loosener) limitDepth(e ast.Expr) {
	if l.typed++; l.typed > maxTyped {
		l.forgetType(e)
	}
}

// forgetType turns e into dyn(e).
func (l *loosener) forgetType(e ast.Expr) {
	inner := l.NewUnspecifiedExpr(l.newID())
	inner.SetKindCase(e)
	if place, ok := l.positions.GetOffsetRange(e.ID()); ok {
		l.positions.SetOffsetRange(inner.ID(), place)
	}
	e.SetKindCase(l.NewCall(e.ID(), overloads.TypeConvertDyn, inner))
}

func (l *loosener) newID() int64 {
	l.lastID++
	return l.lastID
}
