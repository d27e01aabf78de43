// Package taskgraph holds the built-in fns that check the tasks of a plan and
// compile them into an organism. Their results and messages are frozen.
package taskgraph

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

const maxTasks = 256

// A task is what these fns read of one. Its other members pass through.
type task struct {
	id               string
	dependsOn, files []string
	whole            value.Value
}

func readTasks(list value.Value) ([]*task, error) {
	if list.Kind() != value.KindList || list.Len() > maxTasks {
		return nil, fmt.Errorf("tasks must be a list of at most %d", maxTasks)
	}
	var tasks []*task
	for item := range list.Items() {
		id, hasID := item.Get("id").Text()
		dependsOn, hasDependencies := texts(item.Get("dependsOn"))
		files, hasFiles := texts(item.Get("files"))
		if !hasID || !hasDependencies || !hasFiles {
			return nil, fmt.Errorf("tasks[%d] must have an id, and the lists of texts dependsOn and files", len(tasks))
		}
		tasks = append(tasks, &task{id, dependsOn, files, item})
	}
	return tasks, nil
}

// isTaskID admits what becomes, in lower case, the id of a cell that clashes
// with no other in a compiled manifest.
func isTaskID(id string) bool {
	const letters, digits, longest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789", 32
	word, number, _ := strings.Cut(id, "-")
	return word != "" && number != "" && len(id) <= longest && strings.Contains(letters, word[:1]) &&
		strings.Trim(word, letters+digits) == "" && strings.Trim(number, digits) == ""
}

func texts(list value.Value) (items []string, ok bool) {
	for item := range list.Items() {
		text, isText := item.Text()
		if !isText {
			return nil, false
		}
		items = append(items, text)
	}
	return items, list.Kind() == value.KindList
}

func member(name string, v value.Value) value.Member { return value.Member{Name: name, Value: v} }
