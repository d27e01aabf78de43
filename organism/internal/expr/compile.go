package expr

import (
	"fmt"
	"strconv"

	"github.com/google/cel-go/checker"
)

// The ceilings on a source. cel-go's checker takes time quadratic in the
// number of operations.
const (
	maxSource     = 16 << 10
	maxNesting    = 100
	maxOperations = 500
)

// Type is what is known of a variable or a result before a run.
type Type uint8

// The types. A variable of any of them may turn out to be null.
const (
	Any Type = iota
	Text
	Bool
	List
	TextList
)

// Var declares a variable.
type Var struct {
	Name string
	Type Type
}

// Compiler compiles expressions, each only once. Its zero value is ready for
// use. It is not safe for concurrent use.
type Compiler struct {
	scopes   map[string]*checker.Env // by scopeKey
	programs map[programKey]*Program
}

type programKey struct {
	source, scope string
	want          Type
}

// Compile checks source against vars and the type wanted of its result. Its
// error is a [*CompileError].
func (c *Compiler) Compile(source string, vars []Var, want Type) (*Program, error) {
	if c.programs == nil {
		c.scopes, c.programs = map[string]*checker.Env{}, map[programKey]*Program{}
	}
	key := programKey{source, scopeKey(vars), want}
	if p := c.programs[key]; p != nil {
		return p, nil
	}
	if c.scopes[key.scope] == nil {
		c.scopes[key.scope] = newScope(vars)
	}
	p, err := compile(source, vars, c.scopes[key.scope], want)
	if err != nil {
		return nil, err.blamingName(source, vars)
	}
	c.programs[key] = p
	return p, nil
}

func scopeKey(vars []Var) string {
	key := make([]byte, 0, 64)
	for _, v := range vars {
		key = append(strconv.AppendQuote(key, v.Name), byte(v.Type))
	}
	return string(key)
}

func compile(source string, vars []Var, scope *checker.Env, want Type) (*Program, *CompileError) {
	if len(source) > maxSource {
		return nil, atStart(fmt.Sprintf("the expression is longer than the ceiling of %d KiB", maxSource>>10))
	}
	parsed, issues := language().syntax.Parse(source)
	if issues.Err() != nil {
		return nil, syntaxError(source, issues.Errors()[0])
	}
	tree := parsed.NativeRep()
	p, err := plan(tree, vars)
	if err != nil {
		return nil, err
	}
	p.source, p.mentions = source, mentionsIn(tree.Expr())
	if len(vars) == 1 {
		p.subject, p.claims = vars[0].Name, claimsOf(tree.Expr(), true)
	}
	return p, check(tree, parsed.Source(), scope, want) // last, as it rewrites the tree
}
