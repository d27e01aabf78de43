package scheduler

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A toolLog is what a model remembers of its calls. It trims itself to fit the
// view, and seldom: providers cache a conversation only as long as its
// beginning stays the same.
type toolLog struct {
	turns   []loggedTurn
	dropped int // turns, from the beginning
}

type loggedTurn struct {
	entries []value.Value
	files   [][]organism.FileRef // beside entries
	raw     value.Value
}

func (t *loggedTurn) size() int {
	size := 0
	for _, entry := range t.entries {
		size += entry.Size() + len(",")
	}
	return size
}

// add logs a turn within room bytes. If it does not fit, the turn's own large
// parts are cut until it takes at most half of the room, and then as many of
// the oldest turns go as leave a quarter free.
func (l *toolLog) add(turn loggedTurn, room int) {
	size := 0
	for i := range l.turns {
		size += l.turns[i].size()
	}
	if size+turn.size() > room {
		if turn.size() > room/2 {
			for i, entry := range turn.entries {
				turn.entries[i] = trimEntry(entry, room/2/len(turn.entries)-len(","))
			}
		}
		for overflows := size+turn.size() > room; overflows && len(l.turns) > 0 && size+turn.size() > room-room/4; l.dropped++ {
			size -= l.turns[0].size()
			l.turns[0], l.turns = loggedTurn{}, l.turns[1:]
		}
	}
	l.turns = append(l.turns, turn)
}

// trimEntry cuts an entry's inputs and result to fit most bytes. Each has a
// right to half, and to whatever the other leaves.
func trimEntry(entry value.Value, most int) value.Value {
	key := "output"
	if entry.Get(key).IsZero() {
		key = "error"
	}
	inputs, result := entry.Get("inputs"), entry.Get(key)
	room := most - (entry.Size() - inputs.Size() - result.Size())
	inputs = trim(inputs, max(room/2, room-result.Size()))
	return entry.With("inputs", inputs).With(key, trim(result, room-inputs.Size()))
}

// trim replaces a value of more than most bytes by a marker with the start of
// its text, unless even an empty marker is no smaller.
func trim(whole value.Value, most int) value.Value {
	marker := value.Object(member("bytes", value.Int(whole.Size())), member("start", value.Text("")), member("trimmed", value.Bool(true)))
	if whole.Size() <= max(most, marker.Size()) {
		return whole
	}
	return marker.With("start", value.Text(startOf(whole.String(), most-marker.Size())))
}

// startOf returns as much of some canonical text as takes size bytes once it is
// escaped again.
func startOf(text string, size int) string {
	for i := range len(text) {
		if size--; text[i] == '"' || text[i] == '\\' {
			size--
		}
		if size < 0 {
			return strings.ToValidUTF8(text[:i], "")
		}
	}
	return text
}

func (l *toolLog) value() value.Value {
	var entries []value.Value
	for i := range l.turns {
		entries = append(entries, l.turns[i].entries...)
	}
	if len(entries) == 0 {
		return value.Value{}
	}
	return value.List(entries...)
}

// attach gives a request the files and raw replies that go with the log.
func (l *toolLog) attach(r *Request) {
	index := 0
	for i, turn := range l.turns {
		r.addReply(l.dropped+i, turn.raw)
		for _, files := range turn.files {
			if len(files) > 0 {
				if r.LoggedFiles == nil {
					r.LoggedFiles = map[int][]organism.FileRef{}
				}
				r.LoggedFiles[index] = files
			}
			index++
		}
	}
}

func (r *Request) addReply(turn int, raw value.Value) {
	if raw.IsZero() {
		return
	}
	if r.Replies == nil {
		r.Replies = map[int]value.Value{}
	}
	r.Replies[turn] = raw
}
