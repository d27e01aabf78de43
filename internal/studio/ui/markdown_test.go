package ui_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

func markdown(text string) string {
	var page strings.Builder
	_ = ui.Markdown(text).Render(&page)
	return strings.TrimSuffix(strings.TrimPrefix(page.String(), `<div class="markdown">`), "</div>")
}

const outward = `target="_blank" rel="noopener noreferrer"`

var markdownCases = [][2]string{
	{"# A *b* **c** ~~d~~ `<e>` &amp; \\*", "<h3>A <em>b</em> <strong>c</strong> <del>d</del> <code>&lt;e&gt;</code> &amp; *</h3>"},
	{"3. a\n4. b", `<ol start="3"><li><p>a</p></li><li><p>b</p></li></ol>`},
	{"|a|\n|-|\n|b|", "<table><thead><tr><td>a</td></tr></thead><tr><td>b</td></tr></table>"},
	{"a <b onclick=x>b</b>", "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>"},
	{"<script>\nx\n</script>\n", "<pre class=\"code\"><code>&lt;script&gt;\nx\n&lt;/script&gt;\n</code></pre>"},
	{"<!-- unseen -->", `<pre class="code"><code>&lt;!-- unseen --&gt;</code></pre>`},
	{"[x]: unseen 'too'", `<p class="muted small">[x]: unseen too</p>`},
	{"![a](https://other.example/i.png)", `<p><a href="https://other.example/i.png" title="https://other.example/i.png" ` + outward + `>[image: a]</a></p>`},
	{"[a](jav&#97;script:x) [b](/gates) [c](//other.example)", "<p>a (javascript:x) b (/gates) c (//other.example)</p>"},
	{"pay \u202e001 &#x202e;", `<p>pay \u202e001 \u202e</p>`},
}

func TestMarkdown(t *testing.T) {
	for _, c := range markdownCases {
		if got := markdown(c[0]); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func FuzzMarkdownLoadsAndRunsNothing(f *testing.F) {
	for _, c := range markdownCases {
		f.Add(c[0])
	}
	elements := strings.Fields("a blockquote br code del div em h3 h4 h5 hr li ol p pre strong table td thead tr ul")
	f.Fuzz(func(t *testing.T, text string) {
		tokens := html.NewTokenizer(strings.NewReader(markdown(text)))
		for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
			token := tokens.Token()
			if kind != html.TextToken && !slices.Contains(elements, token.Data) {
				t.Fatalf("%q gives %s", text, token)
			}
			for _, a := range token.Attr {
				if a.Key == "href" && !strings.HasPrefix(a.Val, "http") || !slices.Contains(strings.Fields("class href rel start target title"), a.Key) {
					t.Fatalf("%q gives %s", text, token)
				}
			}
		}
	})
}
