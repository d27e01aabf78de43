package compile

import (
	"regexp"
	"strings"
)

// textPattern returns the RE2 for a glob over a whole command, URL or name, in which * stands for anything.
func textPattern(glob string) string {
	inner, start, end := strings.Trim(glob, "*"), "^", "$"
	if strings.HasPrefix(glob, "*") {
		start = ""
	}
	if strings.HasSuffix(glob, "*") {
		end = ""
	}
	return "(?s)" + start + translateGlob(inner, ".") + end
}

// PathPattern returns the RE2 for a glob over paths. As in .gitignore, one
// without a slash matches at any depth, and a folder stands for all that is in
// it. Case does not count, since it does not on every file system.
func PathPattern(glob string) string {
	start := "^"
	if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
		start = "(?:^|/)"
	}
	return "(?is)" + start + translateGlob(strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/**"), "[^/]") + "(?:/|$)"
}

// translateGlob takes a bracket or brace that makes no set as it stands, since commands hold those too.
func translateGlob(glob, anyOne string) string {
	var re strings.Builder
	for glob != "" {
		size, set := 1, strings.IndexByte(glob, ']')
		choices, _, closed := strings.Cut(glob[1:], "}")
		switch {
		case strings.HasPrefix(glob, "**/") && anyOne != ".":
			size = 3
			re.WriteString("(?:.*/)?")
		case strings.HasPrefix(glob, "**"):
			size = 2
			re.WriteString(".*")
		case glob[0] == '*':
			re.WriteString(anyOne + "*")
		case glob[0] == '?':
			re.WriteString(anyOne)
		case glob[0] == '[' && set > 1 && !strings.ContainsAny(glob[1:set], ` [\`):
			size = set + 1
			re.WriteString(strings.Replace(glob[:size], "[!", "[^", 1))
		case glob[0] == '{' && closed && strings.Contains(choices, ","):
			size = len(choices) + 2
			each := strings.Split(choices, ",")
			for i := range each {
				each[i] = translateGlob(each[i], anyOne)
			}
			re.WriteString("(?:" + strings.Join(each, "|") + ")")
		default:
			re.WriteString(regexp.QuoteMeta(glob[:1]))
		}
		glob = glob[size:]
	}
	return re.String()
}
