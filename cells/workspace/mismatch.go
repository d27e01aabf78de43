package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file words the errors of an edit, so that a model can mend its next try
// without reading the file again.

const (
	maxPlacesTold = 8
	maxQuoteBytes = 4 << 10
	// A line that occurs more often, such as a closing brace, says nothing of where a passage is.
	maxTellingRepeats = 16
)

func ambiguous(text string, places []int) error {
	var lines []string
	for _, place := range places {
		lines = append(lines, strconv.Itoa(lineAt(text, place)))
	}
	if len(lines) > maxPlacesTold {
		lines[maxPlacesTold] = "and more"
	}
	return fmt.Errorf("old occurs more than once, at lines %s; take in more of the lines around the one you mean, or set all", strings.Join(lines, ", "))
}

func notFound(text, old, replacement string) error {
	lines, wanted := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(strings.TrimSpace(old)))
	start, alike := nearest(lines, wanted)
	end := min(start+len(wanted), len(lines))
	quote := abridge(strings.Join(lines[start:end], ""), maxQuoteBytes)
	switch at := strings.Index(text, replacement); {
	case alike > 0 && squeeze(strings.Join(lines[start:end], "")) == squeeze(old):
		return fmt.Errorf("old differs from the file in its spaces, tabs or line breaks. From line %d, the file has:\n%s", start+1, quote)
	case strings.TrimSpace(replacement) != "" && at >= 0 && at == strings.LastIndex(text, replacement):
		return fmt.Errorf("old is not in the file, but new is, at line %d; the edit may have been made already", lineAt(text, at))
	case alike > 0:
		return fmt.Errorf("old is not in the file. The nearest passage, from line %d, is:\n%s", start+1, quote)
	}
	return errors.New("old is not in the file, and nor is any of its lines; read the file again, and copy the passage exactly")
}

// nearest returns where the most lines of wanted line up with lines, spacing
// aside, and how many do. Each line votes for a start, so it takes linear time.
func nearest(lines, wanted []string) (start, alike int) {
	offsets := map[string][]int{}
	for i, line := range wanted {
		if line = squeeze(line); line != "" && len(offsets[line]) < maxTellingRepeats {
			offsets[line] = append(offsets[line], i)
		}
	}
	votes := make([]int, len(lines))
	for i, line := range lines {
		for _, offset := range offsets[squeeze(line)] {
			from := max(0, i-offset)
			if votes[from]++; votes[from] > alike {
				start, alike = from, votes[from]
			}
		}
	}
	return start, alike
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
