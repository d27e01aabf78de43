package expr

import (
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

func BenchmarkSetUp(b *testing.B) {
	for b.Loop() {
		newDialect()
	}
}

func BenchmarkCompile(b *testing.B) {
	for name, distinct := range map[string]int{"new": 1 << 30, "remembered": 1} {
		b.Run(name, func(b *testing.B) {
			var c Compiler
			for i := 0; b.Loop(); i++ {
				if _, err := c.Compile(fmt.Sprint("value.score > ", i%distinct), []Var{{"value", Any}}, Bool); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkGuard(b *testing.B) {
	p, v := mustCompile(b, "value.score > 0.8", "value"), value.MustParse(`{"label":"spam","score":0.93}`)
	for b.Loop() {
		if holds, err := p.Test(v); !holds {
			b.Fatal(err)
		}
	}
}

func BenchmarkLarge(b *testing.B) {
	for name, source := range map[string]string{
		"sum":   "sum(rows.filter(r, r.id % 2 == 0).map(r, r.price))",
		"sort":  "rows.sortBy(r, r.price)",
		"split": `text.split('\n').size()`,
	} {
		b.Run(name, func(b *testing.B) {
			p, args := mustCompile(b, source, "rows", "text"), large()
			for b.Loop() {
				if _, err := p.Eval(args); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
