package a2ui

import "fmt"

// losses lists what a conversion could not carry over, each thing once.
type losses struct {
	list []string
	seen map[string]bool
}

func (l *losses) lose(format string, args ...any) {
	loss := fmt.Sprintf(format, args...)
	if l.seen == nil {
		l.seen = make(map[string]bool)
	}
	if !l.seen[loss] {
		l.seen[loss] = true
		l.list = append(l.list, loss)
	}
}
