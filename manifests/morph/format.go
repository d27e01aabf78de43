package morph

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/address"
)

const (
	digits  = "0123456789"
	lower   = "abcdefghijklmnopqrstuvwxyz"
	letters = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// checkFormat checks text against a format that a tag names, and returns its normal form.
func checkFormat(format, text string) (string, error) {
	expect := func(ok bool, what string) error {
		if ok {
			return nil
		}
		return fmt.Errorf("expected %s, got %s", what, quote(text))
	}
	switch format {
	case "":
		return text, nil
	case "key":
		return text, expect(isSpelled(text, letters+digits+"_-", 1, 64), "up to 64 letters, digits, _ or -")
	case "name":
		return text, expect(isName(text), "up to 64 letters, digits or _")
	case "slug":
		return text, expect(isSpelled(text, lower+digits+"-", 1, 24) && text[0] != '-', "up to 24 small letters, digits or dashes")
	case "command":
		name := strings.ToLower(strings.TrimPrefix(text, "/"))
		return name, expect(isSpelled(name, lower+digits+"-", 2, 24), "2 to 24 letters, digits or dashes")
	case "color":
		return expandColor(text), expect(expandColor(text) != "", "a color such as #60a5fa")
	case "number":
		_, ok := parseNumber(text)
		return text, expect(ok, "a number or a template")
	case "flag":
		return text, expect(text == "true" || text == "false", "true, false or a template")
	case "tone":
		isNeutral := slices.Contains([]string{"default", "neutral", "none"}, text)
		return Tone(text), expect(Tone(text) != "" || isNeutral, "one of "+strings.Join(tones(), ", "))
	case "platform":
		return platform(text), expect(platform(text) != "", "macos, linux or windows")
	case "clock":
		minute, ok := minuteOfDay(text)
		return fmt.Sprintf("%02d:%02d", minute/60, minute%60), expect(ok && minute < 24*60, "a time such as 09:30")
	case "window":
		_, _, ok := parseWindow(text)
		return text, expect(ok, "a window such as 09:00-17:30")
	case "date":
		return text, expect(isDate(text), "a date such as 2030-01-31 or 2030-01-31T17:00:00Z")
	case "versions":
		_, ok := inRange("v0.0.0", text)
		return text, expect(ok, `a range of versions such as ">=1.2" or "^1.2.0"`)
	case "sound":
		if text == "false" {
			return "", nil
		}
		return strings.Replace(text, "true", "chime", 1), expect(len(text) <= 40, "the name of a sound")
	case "keys":
		return shortcut(text)
	case "header":
		return text, checkHeader(text)
	case "helper":
		return text, checkHelper(text)
	case "glob":
		return text, checkGlob(text)
	case "link":
		return text, checkLink(text)
	case "attachment":
		switch text {
		case "false":
			return "", nil
		case "true":
			return ownImage, nil
		}
		return text, checkImage(text)
	case "image":
		return text, checkImage(text)
	case "frame":
		return text, checkFrame(text)
	case "feed":
		return text, checkFeed(text)
	case "request":
		return text, checkAddress(text, "https", "http")
	}
	panic("morph: unknown format " + format)
}

// ownImage is what "attach": true stands for.
const ownImage = "{{image}}"

func isSpelled(text, alphabet string, least, most int) bool {
	return least <= len(text) && len(text) <= most && strings.Trim(text, alphabet) == ""
}

func isName(text string) bool { return isSpelled(text, letters+digits+"_", 1, 64) }

// expandColor returns a color as #rrggbb, or "" if it is none.
func expandColor(text string) string {
	hex, ok := strings.CutPrefix(strings.ToLower(text), "#")
	if len(hex) == 3 {
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	if !ok || !isSpelled(hex, digits+"abcdef", 6, 6) {
		return ""
	}
	return "#" + hex
}

func tones() []string {
	return []string{"accent", "info", "success", "warn", "error", "muted", "primary", "secondary", "quiet", "destructive"}
}

// Tone returns the tone that a word means, or "" if it means none. The last
// four are for buttons: accent, info, success, warn, error, muted, primary,
// secondary, quiet, destructive.
func Tone(word string) string {
	switch word = strings.ToLower(strings.TrimSpace(word)); word {
	case "ok", "good":
		return "success"
	case "warning":
		return "warn"
	case "danger", "bad":
		return "error"
	}
	if slices.Contains(tones(), word) {
		return word
	}
	return ""
}

func isDate(text string) bool {
	return slices.ContainsFunc([]string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly},
		func(layout string) bool {
			_, err := time.Parse(layout, text)
			return err == nil
		})
}

// shortcut checks a reflex's keys, and puts them in the order mod, shift, alt.
func shortcut(text string) (string, error) {
	pressed := strings.Split(strings.ToLower(strings.ReplaceAll(text, " ", "")), "+")
	held, key := pressed[:len(pressed)-1], pressed[len(pressed)-1]
	ordered := slices.DeleteFunc([]string{"mod", "shift", "alt"}, func(m string) bool { return !slices.Contains(held, m) })
	modifiers := strings.Join(ordered, "+")
	switch isKey := isSpelled(key, lower+digits, 1, 1) && len(ordered) == len(held); {
	case isKey && (modifiers == "mod" || modifiers == "mod+shift" && strings.ContainsAny(key, "cfnpstvwz")):
		return "", fmt.Errorf("%s+%s is reserved for the app and the system", modifiers, key)
	case !isKey || len(held) != 2 && modifiers != "alt":
		return "", fmt.Errorf("expected two of mod, shift and alt (or alt alone) and a letter or digit, got %s", quote(text))
	}
	return modifiers + "+" + key, nil
}

func checkHeader(name string) error {
	if !isSpelled(name, letters+digits+"!#$%&'*+-.^_`|~", 1, 128) {
		return fmt.Errorf("%s is not the name of a header", quote(name))
	}
	return address.CheckHeader(name)
}

// Argv returns the interpreter, the script and its arguments.
func (h *Helper) Argv() []string { return strings.Fields(h.Run) }

func checkHelper(line string) error {
	argv := strings.Fields(replaceHoles(line, func(hole string) (string, bool) { return "x", strings.HasPrefix(hole, "var:") }))
	switch {
	case slices.ContainsFunc(argv, func(arg string) bool { return strings.Trim(arg, letters+digits+"_-./:=,@+%~") != "" }):
		return errors.New("a helper has no shell, and takes only plain arguments: no quotes, pipes or holes")
	case len(argv) == 0 || !slices.Contains([]string{"bun", "node", "python3", "python", "deno"}, argv[0]):
		return errors.New("a helper starts with bun, node, python3, python or deno")
	case len(argv) == 1 || argv[1][0] == '-' ||
		!slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py"}, path.Ext(argv[1])):
		return errors.New("a script must follow the interpreter")
	case strings.Contains(line, "..") || leavesProject(argv[1]) || strings.Contains(argv[1], ":"):
		return errors.New(`a helper's script must be in the project or beside the morph, and nothing may hold ".."`)
	}
	return nil
}
