package paper

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	goldhtml "github.com/yuin/goldmark/v2/renderer/html"
	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
)

// hostile is a line of anything that some form gives a meaning.
func hostile() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"a", "Z", "1", " ", "    ", "\t", "宽", ".", ")", "(", "!", "[", "]", "<", ">", "`", "```", "~~~", "*", "**", "_", "#", "-", "+", "=", "|", `\`,
		"&", "&amp;", `"`, "---", "<script>", "</code>", "<!--", "https://x.example", "www.x.example", "a@x.example", "\x1b[2J", "\u202e", "\a",
	})
	return rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "") }).
		Filter(func(text string) bool { return !isBlank(text) })
}

const places = 16

func everywhere(text string) Doc {
	return Doc{
		Title: text, Subtitle: text, Verdict: Verdict{Bad, text, text}, Figures: []Figure{{text, text}}, Warnings: []string{text},
		Sections: []Section{{text, []Block{
			Text(text), Code(text),
			List{text},
			Entry{Title: text, Tag: text, Blocks: []Block{Facts{Says(text, text), Names("names", text)}}},
		}}},
	}
}

var tag = regexp.MustCompile(`<[^>]*>`)

func withoutSpace(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `\t`, "")), "")
}

// staysText demands the elements that a plain word gives, with the text in each place.
func staysText(t *testing.T, render func(Doc) string) {
	const word = "WORD"
	plain := render(everywhere(word))
	if n := strings.Count(plain, word); n != places {
		t.Fatalf("the text is in %d places, want %d:\n%s", n, places, plain)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := hostile().Draw(t, "text")
		got := render(everywhere(text))
		if !slices.Equal(tag.FindAllString(got, -1), tag.FindAllString(plain, -1)) {
			t.Fatalf("%q changed the elements:\n%s", text, got)
		}
		want := strings.ReplaceAll(tag.ReplaceAllString(plain, ""), word, view.Inert(text))
		if got := html.UnescapeString(tag.ReplaceAllString(got, "")); withoutSpace(got) != withoutSpace(want) {
			t.Fatalf("%q reads as\n%s", text, got)
		}
	})
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	github := parser.New(parser.WithExtensions(extension.NewGFMParser()))
	renderer := goldhtml.New(goldhtml.WithUnsafe(), goldhtml.WithExtensions(extension.NewGFMHTMLRenderer()))
	staysText(t, func(d Doc) string {
		var page strings.Builder
		source := []byte(d.Markdown())
		if err := renderer.Render(&page, source, github.Parse(source)); err != nil {
			t.Fatal(err)
		}
		return page.String()
	})
}

func TestTextStaysTextInHTML(t *testing.T) {
	span := regexp.MustCompile(`<code class="span">([^<]*)</code>`)
	staysText(t, func(d Doc) string {
		var page strings.Builder
		if err := d.Page().Body.Render(&page); err != nil {
			t.Fatal(err)
		}
		return span.ReplaceAllString(page.String(), "`$1`")
	})
}

func TestLinesFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(hostile(), 1, 12).Draw(t, "lines"), "\n") + "§"
		width := rapid.IntRange(30, 100).Draw(t, "width")
		lines := everywhere(text).Lines(terminal.Palette{}, width)
		for _, line := range lines {
			if ansi.StringWidth(line) > width || view.Flat(line) != line {
				t.Fatalf("a line is %q", line)
			}
		}
		all := strings.Join(lines, "")
		if strings.Count(all, "§") != places || strings.Count(all, "宽") != places*strings.Count(text, "宽") {
			t.Fatalf("some of %q is lost:\n%s", text, strings.Join(lines, "\n"))
		}
	})
}

func TestALinkLeadsOnlyToAFile(t *testing.T) {
	var d Doc
	d.Add("Files", Links{"javascript:alert(1) >.md"})
	if got, want := d.Markdown(), "(<./javascript:alert%281%29%20%3E.md>)"; !strings.Contains(got, want) {
		t.Errorf("%s lacks %s", got, want)
	}
}

func TestOutline(t *testing.T) {
	got := Outline("Install <it>:\n\n```sh\n- make\n\n  run\n```\n- one\n\n* two\n```\nopen")
	want := []Block{Text("Install <it>:\n"), Code("- make\n\n  run\n"), List{"one", "two"}, Code("open")}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
