package morph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// App is what a morph's requirements are checked against.
type App struct {
	Version string // such as v1.2.0; a build that is no release meets every range
	OS      string // as runtime.GOOS
}

// Unmet says why the morph cannot run in an app, or returns "".
func (f *File) Unmet(app App) string {
	if f.TooNew() {
		return cmp.Or(f.FallbackText, "it was written for a newer version of this app")
	}
	needs := f.Requires
	if needs == nil {
		return ""
	}
	isOurs := func(host string) bool {
		return slices.Contains([]string{"desktop", "terminal", "tui", "cli", "headless"}, host)
	}
	version := "v" + strings.TrimPrefix(app.Version, "v")
	isRelease := semver.IsValid(version) && semver.Prerelease(version) == ""
	switch met, _ := inRange(version, needs.Morphogen); {
	case isRelease && !met:
		return fmt.Sprintf("it needs Morphogen %s, and this is %s", needs.Morphogen, app.Version)
	case len(needs.Hosts) > 0 && !slices.ContainsFunc(needs.Hosts, isOurs):
		return "it needs another kind of app: " + quote(strings.Join(needs.Hosts, " or "))
	}
	return wrongPlatform(needs.Platforms, app.OS)
}

func wrongPlatform(platforms []string, goos string) string {
	if len(platforms) == 0 || slices.Contains(platforms, platform(goos)) {
		return ""
	}
	return "it runs only on " + strings.Join(platforms, " or ")
}

func platform(name string) string {
	switch name = strings.ToLower(name); name {
	case "macos", "mac", "darwin":
		return "macos"
	case "windows", "win32":
		return "windows"
	case "linux":
		return name
	}
	return ""
}

// inRange reports whether a version meets every bound of a range, and whether the range is well formed.
func inRange(version, bounds string) (met, ok bool) {
	met = true
	for bound := range strings.FieldsSeq(bounds) {
		number := strings.TrimLeft(bound, "<>=^~")
		other := "v" + strings.TrimPrefix(number, "v")
		if !semver.IsValid(other) {
			return false, false
		}
		order := semver.Compare(version, other)
		sameMinor := semver.MajorMinor(version) == semver.MajorMinor(other)
		switch bound[:len(bound)-len(number)] {
		case "", "=":
			met = met && order == 0
		case ">=":
			met = met && order >= 0
		case ">":
			met = met && order > 0
		case "<=":
			met = met && order <= 0
		case "<":
			met = met && order < 0
		case "~":
			met = met && order >= 0 && sameMinor
		case "^":
			met = met && order >= 0 && (sameMinor || semver.Major(other) != "v0" && semver.Major(version) == semver.Major(other))
		default:
			return false, false
		}
	}
	return met, true
}
