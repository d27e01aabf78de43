package expr

import (
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

func TestExcludes(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"v.ok", "!v.ok", true},
		{"v.ok", "v.ok == false", true},
		{"v.exists(x, x > 1)", "!(v.exists(x, x>1))", true},
		{"v.a || v.b", "!v.a && !v.b", false}, // true, but not proved
		{"v.a", "!(v.a || v.b)", true},
		{"v.score > 0.8", "v.score <= 0.8", true},
		{"v.score > 0.8", "v.score < 0.5", true},
		{"v.score > 0.8", "0.5 > v.score", true},
		{"v.score >= 1", "v.score < 1.0", true},
		{"v == 'a'", "v == 'b'", true},
		{"v == 'a'", "v != 'a'", true},
		{"v == 'a'", "v == 1", true},
		{"v == null", "v != null", true},
		{"v.a < v.b", "v.a >= v.b", true},
		{"v.ok && v.n > 3", "v.late && v.n == 2", true},
		{"v.score >= 0.8", "v.score <= 0.8", false},
		{"v > 1", "v < 2", false},
		{"v == 1", "v == 1.0", false},
		{"v != 'a'", "v != 'b'", false},
		{"v.a > 1", "v.b < 0", false},
		{"has(v.a)", "!v.a", false},
		{"v.ok || v.n > 3", "v.n == 2", false},
		{"!(v.a && v.b)", "v.a", false},
		{"v.exists(x, x > 1)", "v.exists(x, x <= 1)", false},
	} {
		a, b := mustCompile(t, c.a, "v"), mustCompile(t, c.b, "v")
		if a.Excludes(b) != c.want || b.Excludes(a) != c.want {
			t.Errorf("%s against %s: want %t both ways", c.a, c.b, c.want)
		}
	}
}

func TestExcludesHasNoFalsePositive(t *testing.T) {
	var programs []*Program
	for _, operator := range []string{"<", "<=", "==", "!=", ">=", ">"} {
		for _, bound := range []string{"1", "1.0", "2.5", "'a'", "'c'", "true", "false", "null", "dyn(1)"} {
			for _, source := range []string{"v" + operator + bound, bound + operator + "v"} {
				programs = append(programs, mustCompile(t, source, "v"), mustCompile(t, "!("+source+")", "v"))
			}
		}
	}
	for v := range value.MustParse(`[0, 1, 2, 2.5, 3, "", "a", "b", "c", "d", true, false, null, []]`).Items() {
		var holding []*Program
		for _, p := range programs {
			if holds, _ := p.Test(v); holds {
				holding = append(holding, p)
			}
		}
		for _, p := range holding {
			for _, q := range holding {
				if p.Excludes(q) {
					t.Errorf("%s and %s both hold of %s", p.Source(), q.Source(), v)
				}
			}
		}
	}
}
