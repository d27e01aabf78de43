package terminal

import "github.com/morphogen-go/morphogen/scheduler"

// Hook adds the listeners of more to those that a host has.
func Hook(host *scheduler.Host, more scheduler.Host) {
	host.Trace, host.Waiting = both(host.Trace, more.Trace), both(host.Waiting, more.Waiting)
	host.Recalled, host.Answered = both2(host.Recalled, more.Recalled), both2(host.Answered, more.Answered)
	host.Stream = both2(host.Stream, more.Stream)
}

func both[A any](f, g func(A)) func(A) {
	switch {
	case f == nil:
		return g
	case g == nil:
		return f
	}
	return func(a A) { f(a); g(a) }
}

func both2[A, B any](f, g func(A, B)) func(A, B) {
	switch {
	case f == nil:
		return g
	case g == nil:
		return f
	}
	return func(a A, b B) { f(a, b); g(a, b) }
}
