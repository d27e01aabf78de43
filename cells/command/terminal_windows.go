package command

import (
	"context"
	"os/exec"
)

// Windows has no /dev/tty to lend, so a gate's command always runs unattended.
type terminal struct{}

func borrowTerminal(context.Context) *terminal { return nil }
func (*terminal) giveBack()                    {}
func interrupted(*exec.ExitError) bool         { return false }
