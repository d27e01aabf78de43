package cli

import (
	"bufio"
	"bytes"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An errand stands for one command line. Like one, it reads the config and the
// files of its flags afresh, and asks again whether they are trusted.
type errand struct {
	*app
	runFlags
	flags *pflag.FlagSet
	said  bytes.Buffer
}

func (l *launcher) newErrand(flags [][2]string) (*errand, error) {
	e, cmd := new(errand), new(cobra.Command)
	out := &printer{out: bufio.NewWriter(&e.said)}
	e.app = &app{stdout: out, stderr: out, dir: l.app.dir, store: l.app.store}
	e.addFlags(cmd)
	e.flags = cmd.Flags()
	for _, flag := range append(slices.Clip(flags), [2]string{"output", "-"}) {
		if err := e.flags.Set(flag[0], flag[1]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *errand) close() {
	for _, cleanup := range e.cleanups {
		cleanup()
	}
}

// warnings returns those since it was last called.
func (e *errand) warnings() (lines []string) {
	_ = e.stderr.flush() // into memory
	for line := range strings.Lines(e.said.String()) {
		lines = append(lines, strings.TrimSpace(strings.Replace(line, "warning: ", "", 1)))
	}
	e.said.Reset()
	return lines
}
