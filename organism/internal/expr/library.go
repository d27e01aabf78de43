package expr

import (
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

// A dialect is CEL as it is spoken here.
type dialect struct {
	syntax     *cel.Env
	signatures *checker.Env
	functions  map[string][]overload
	format     functions.FunctionOp
}

var (
	dialectOnce   sync.Once
	sharedDialect *dialect
)

// language returns the one dialect, which is set up on first use.
func language() *dialect {
	dialectOnce.Do(func() { sharedDialect = newDialect() })
	return sharedDialect
}

func newDialect() *dialect {
	number, text := cel.IntType, cel.StringType
	env := must(cel.NewEnv(
		// The versions are pinned so that an upgrade adds no function.
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		ext.Strings(ext.StringsVersion(5)),
		ext.Lists(ext.ListsVersion(2)),
		ext.Math(ext.MathVersion(2)),
		ext.Regex(ext.RegexVersion(0)),
		ext.Bindings(ext.BindingsVersion(0)),
		ext.TwoVarComprehensions(ext.TwoVarComprehensionsVersion(0)),
		cel.Function("sum", cel.Overload("sum", []*cel.Type{cel.ListType(number)}, number)),
		cel.Function("round",
			cel.Overload("round_whole", []*cel.Type{number}, number),
			cel.Overload("round_places", []*cel.Type{number, number}, number)),
		cel.Function("date",
			cel.Overload("date_iso", []*cel.Type{text}, cel.TimestampType),
			cel.Overload("date_layout", []*cel.Type{text, text}, cel.TimestampType)),
		cel.EnableHiddenAccumulatorName(true),
		cel.EnableIdentifierEscapeSyntax(),
		cel.ParserRecursionLimit(maxNesting),
	))
	lang := &dialect{syntax: env, signatures: newSignatures(env), functions: ownOverloads()}
	for name, function := range env.Functions() {
		if function.IsDeclarationDisabled() {
			continue
		}
		overloads := lang.functions[name]
		for _, o := range function.OverloadDecls() {
			switch call := binding(function, o); {
			case name == "format":
				lang.format = call
			case call != nil && !slices.ContainsFunc(o.ArgTypes(), isComposite):
				overloads = append(overloads, borrow(name, o.ArgTypes(), call))
			}
		}
		lang.functions[name] = overloads
	}
	return lang
}

// must is for declarations that are part of the program.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func isComposite(t *types.Type) bool {
	return len(t.Parameters()) > 0 || t.Kind() == types.TypeParamKind || t.Kind() == types.DynKind
}

// binding returns cel-go's code for an overload, or nil if it has none.
func binding(function *decls.FunctionDecl, o *decls.OverloadDecl) functions.FunctionOp {
	for _, b := range must(function.Bindings()) {
		switch arity := len(o.ArgTypes()); {
		case b.Operator != o.ID() && b.Operator != function.Name():
		case arity == 1 && b.Unary != nil:
			return func(args ...ref.Val) ref.Val { return b.Unary(args[0]) }
		case arity == 2 && b.Binary != nil:
			return func(args ...ref.Val) ref.Val { return b.Binary(args[0], args[1]) }
		default:
			return b.Function
		}
	}
	return nil
}

// borrow returns an overload that calls cel-go's code for scalars.
func borrow(function string, params []*types.Type, call functions.FunctionOp) overload {
	takes := func(param *types.Type, arg datum) bool {
		_, scalar := arg.(ref.Val)
		return scalar && arg.Type() == param
	}
	return func(m *meter, args []datum) (datum, error) {
		if !slices.EqualFunc(params, args, takes) {
			return nil, errNoMatch
		}
		m.spend(priceLibrary)
		m.spendOnText(function, args)
		scalars := make([]ref.Val, len(args))
		for i, arg := range args {
			scalars[i], _ = arg.(ref.Val)
		}
		return adopt(call(scalars...))
	}
}

// adopt turns a literal or a result of cel-go's into a datum. The text of its
// errors stops here.
func adopt(v ref.Val) (datum, error) {
	switch v := v.(type) {
	case *types.Err:
		return nil, errNoAnswer
	case types.Double:
		return fromFloat(float64(v))
	case types.Uint:
		return fromUint(uint64(v)), nil
	case types.Timestamp:
		return types.Timestamp{Time: v.UTC()}, nil
	case traits.Lister: // of text, from split
		size, _ := v.Size().(types.Int)
		items := make([]datum, size)
		for i := range size {
			items[i] = v.Get(i)
		}
		return &list{items: items}, nil
	}
	return v, nil
}
