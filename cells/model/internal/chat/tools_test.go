package chat

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
)

func TestToolNamesFitAndLeadBack(t *testing.T) {
	long := strings.Repeat("x", 100)
	callees := []organism.Callee{{Name: "fs.read"}, {Name: "fs_read"}, {Name: "fs/read"}, {Name: long + "1"}, {Name: long + "2"}}
	names := nameTools(callees)
	for _, callee := range callees {
		name := names[callee.Name]
		if len(name) > maxNameLength || unfit.MatchString(name) {
			t.Errorf("%s became %s, which does not fit", callee.Name, name)
		}
		if calls, err := names.resolve([]Call{{Name: name}}); calls.Index(0).Get("tool").TextOrEmpty() != callee.Name {
			t.Errorf("%s became %s, which led to %s, %v", callee.Name, name, calls, err)
		}
	}
}
