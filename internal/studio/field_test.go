package studio

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// submitted is what a browser sends for a field that nobody has touched.
func submitted(f field) url.Values {
	var page strings.Builder
	_ = f.html().Render(&page)
	root, _ := html.Parse(strings.NewReader(page.String()))
	form := url.Values{}
	for n := range root.Descendants() {
		attributes := attributesOf(n)
		_, selected := attributes["selected"]
		switch {
		case n.Type != html.ElementNode:
		case n.Data == "input":
			form.Set(attributes["name"], attributes["value"])
		case n.Data == "textarea" && n.FirstChild != nil:
			form.Set(attributes["name"], strings.ReplaceAll(n.FirstChild.Data, "\n", "\r\n"))
		case selected:
			form.Set(attributesOf(n.Parent)["name"], attributes["value"])
		}
	}
	return form
}

func attributesOf(n *html.Node) map[string]string {
	attributes := map[string]string{}
	for _, a := range n.Attr {
		attributes[a.Key] = a.Val
	}
	return attributes
}

func anyValue(t *rapid.T, depth int) value.Value {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a /%\"<&\r\n\t\x00é\u202e")))
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case kind == 0:
		return value.MustParse(rapid.SampledFrom([]string{"null", "true", "false", "0", "1e-7", "-12345678901234567890123"}).Draw(t, "scalar"))
	case kind == 1 || depth == 0:
		return value.Text(text.Draw(t, "text"))
	case kind == 2:
		return value.List(anyValue(t, depth-1))
	}
	object := value.Object()
	for _, key := range rapid.SliceOfN(text, 0, 3).Draw(t, "keys") {
		object = object.With(key, anyValue(t, depth-1))
	}
	return object
}

func TestAnEditChangesNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := value.Object().With("kept", anyValue(t, 5)).With("edited", value.Int(1))
		f := portField("v", &organism.Port{Type: organism.JSON}, start, false)
		if f.widget != objectWidget {
			t.Skip("too large for a form")
		}
		form := submitted(f)
		form.Set("/v/edited", "2")
		if got, err := f.read(form); err != nil || !got.Equal(start.With("edited", value.Int(2))) {
			t.Fatalf("%s came back as %s, %v", start, got, err)
		}
	})
}

func TestFieldsReadWhatPeopleType(t *testing.T) {
	schema := value.MustParse(`{"type": "object", "required": ["name", "n"], "properties": {
		"name": {"type": "string"}, "n": {"type": "number"}, "size": {"enum": ["S", 2]}, "ok": {"type": "boolean"},
		"to": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}},
		"tags": {"type": "array", "items": {"type": "string"}}}}`)
	for _, c := range []struct{ start, typed, want string }{
		{``, `/v/n=%20.5%20`, `{"n":0.5,"name":""}`},
		{``, `/v/n=%2B3&/v/name=a%0D%0Ab&/v/size=2&/v/ok=false&/v/to/city=Oslo&/v/tags=["x"]`, `{"n":3,"name":"a\nb","ok":false,"size":2,"tags":["x"],"to":{"city":"Oslo"}}`},
		{``, `/v/name=x`, `n: it needs a value`},
		{``, `/v/n=1,000`, `n: "1,000" is not a number; write one such as 1234.5`},
		{``, `/v/n=true`, `n: "true" is not a number; write one such as 1234.5`},
		{`{"n":1,"name":"x","tags":["a","b"]}`, `/v/tags/0=&/v/tags/2=c&/v/name=`, `{"n":1,"name":"","tags":["b","c"]}`},
		{`{"n":"one","name":"x","stray":true}`, `/v/n=1&/v/stray=`, `{"n":1,"name":"x"}`},
	} {
		start, _ := value.Parse([]byte(c.start))
		f := portField("v", &organism.Port{Type: organism.JSON, Schema: schema}, start, false)
		form := submitted(f)
		typed, _ := url.ParseQuery(c.typed)
		maps.Copy(form, typed)
		v, err := f.readWhole(form)
		got := v.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.start, c.typed, got, c.want)
		}
	}
}
