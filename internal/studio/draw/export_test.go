package draw

// StayOffline leaves an easel the studio's own icons alone.
func (e *Easel) StayOffline() { e.icons = nil }
