package morphs

// Listen lets triggers hear the bus in a process that does not call [Runtime.Run].
// settle ends that, and returns once those that heard something have fired.
func (r *Runtime) Listen() (settle func()) {
	cancel := r.Bus.Subscribe(r.hear)
	return func() {
		r.Bus.Drain()
		cancel()
		r.busy.Wait()
	}
}
