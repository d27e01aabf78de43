package evidence

import "embed"

// Example holds, in the folder "example", a bench that runs offline.
//
//go:embed example
var Example embed.FS
