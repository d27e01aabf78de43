package value_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/organism/value"
)

type vector struct {
	Input     string `json:"input"`
	Canonical string `json:"canonical"`
	Digest    string `json:"digest"`
	Error     string `json:"error"`
}

func vectors(t testing.TB) []vector {
	t.Helper()
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var all []vector
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestVectors(t *testing.T) {
	for _, want := range vectors(t) {
		got := vector{Input: want.Input}
		v, err := value.Parse([]byte(want.Input))
		if got.Canonical = v.String(); err != nil {
			got.Error = err.Error()
		}
		if want.Digest != "" {
			got.Digest = v.Digest().String()
		}
		if got != want {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestRawBytesAreRefused(t *testing.T) {
	for _, input := range []string{"\"a\xffb\"", "{\"a\xff\":1}"} {
		if _, err := value.Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), "0xFF is not UTF-8") {
			t.Errorf("%q: got %v", input, err)
		}
	}
}

func TestCheck(t *testing.T) {
	deepest := value.MustParse(strings.Repeat("[", value.MaxDepth) + strings.Repeat("]", value.MaxDepth))
	if err := deepest.Check(); err != nil {
		t.Error(err)
	}
	if err := value.List(deepest).Check(); !errors.Is(err, value.ErrTooDeep) {
		t.Errorf("one level more: got %v", err)
	}
	if _, err := value.Parse([]byte(value.List(deepest).String())); err == nil {
		t.Error("parsed one level more")
	}
	if err := value.Text(strings.Repeat("x", value.MaxSize)).Check(); !errors.Is(err, value.ErrTooLarge) {
		t.Errorf("large text: got %v", err)
	}
	for _, bad := range []value.Value{value.Float(math.NaN()), value.Text("\xff"), value.Object().With("\xff", value.Null())} {
		if value.Object().With("a", value.List().Append(bad)).With("b", value.Null()).Check() == nil {
			t.Error("a value built from an unsound one passed")
		}
	}
}

func TestLegacyRefPutsIndicesFirst(t *testing.T) {
	// printf '{"9":1,"10":[{"0":0,"-":0}],"07":3,"z":4}' | sha256sum
	const want = "sha256:de3f7916117403dc45d90b0f476004e83ba4f8a42cc253453d9a6f79fbcc9c78"
	if v := value.MustParse(`{"z":4,"07":3,"10":[{"-":0,"0":0}],"9":1}`); !v.Matches(want) {
		t.Errorf("got %s", v.LegacyRef())
	}
}

func anyValue(depth int) *rapid.Generator[value.Value] {
	return rapid.Custom(func(t *rapid.T) value.Value {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\,]}\n\uFB33😀")))
		switch rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "kind") {
		case 0:
			return value.Bool(rapid.Bool().Draw(t, "bool"))
		case 1:
			return value.Float(rapid.Float64().Draw(t, "float"))
		case 2:
			return value.Text(text.Draw(t, "text"))
		case 3:
			return value.Text(strings.Repeat(text.Draw(t, "long"), 200))
		case 4:
			return value.List(rapid.SliceOfN(anyValue(depth-1), 0, 4).Draw(t, "items")...)
		}
		object := value.Object()
		for range rapid.IntRange(0, 4).Draw(t, "members") {
			object = object.With(text.Draw(t, "name"), anyValue(depth-1).Draw(t, "member"))
		}
		return object
	})
}

func rebuild(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindList:
		list := value.List()
		for i := range v.Len() {
			list = list.Append(rebuild(v.Index(i)))
		}
		return list
	case value.KindObject:
		var members []value.Member
		for name := range v.Members() {
			members = append(members, value.Member{Name: name, Value: rebuild(v.Get(name))})
		}
		slices.Reverse(members)
		return value.Object(members...)
	case value.KindText:
		text, _ := v.Text()
		return value.Text(text)
	}
	return v
}

func TestBuiltValuesAreCanonical(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyValue(3).Draw(t, "value")
		peer := jsontext.Value(v.String())
		if err := peer.Canonicalize(); err != nil || string(peer) != v.String() {
			t.Fatalf("RFC 8785 gives %s (%v), we give %s", peer, err, v)
		}
		if again := rebuild(value.MustParse(v.String())); !again.Equal(v) {
			t.Fatalf("%s came back as %s", v, again)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add([]byte(v.Input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.Parse(data)
		if err != nil {
			return
		}
		if again := rebuild(value.MustParse(v.String())); !again.Equal(v) {
			t.Fatalf("%s came back as %s", v, again)
		}
	})
}

// awkward draws text in which a special byte may stand at any place of a word of eight.
func awkward() *rapid.Generator[string] {
	pieces := []string{"a", "b", "abcd", `"`, `\`, "\x1f", " ", "!", "#", "]", "}", ",", "\x7f", "é", "\U0001F600", "\uE000"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

func TestObjectsAgreeWithMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, object := map[string][]string{}, value.Object()
		if rapid.Bool().Draw(t, "large enough for an index") {
			want["m"] = []string{strings.Repeat("x", 2000)}
			object = object.With("m", value.Texts(want["m"]))
		}
		for _, name := range rapid.SliceOfN(rapid.OneOf(awkward(), rapid.SampledFrom([]string{"", "a", "m", "z"})), 1, 12).Draw(t, "names") {
			if texts := rapid.SliceOfN(awkward(), 0, 3).Draw(t, "texts"); len(texts) > 0 {
				want[name], object = texts, object.With(name, value.Texts(texts))
			} else {
				delete(want, name)
				object = object.With(name, value.Value{})
			}
		}
		text, _ := json.Marshal(want)
		if peer := jsontext.Value(text); peer.Canonicalize() != nil || string(peer) != object.String() {
			t.Fatalf("got %s, want %s", object, peer)
		}
		for name, texts := range want {
			last := object.Get(name).Index(len(texts) - 1)
			if _, holder := object.PartAt(object.Offset(last)); last.TextOrEmpty() != texts[len(texts)-1] || holder.Name != name {
				t.Fatalf("%q of %s ends in %s, which lies in %q", name, object, last, holder.Name)
			}
		}
	})
}

func TestBrokenTextIsFoundAtEveryPlace(t *testing.T) {
	for at := range 20 {
		broken := strings.Repeat("a", at) + "\xff" + strings.Repeat("a", 19-at)
		for _, v := range []value.Value{
			value.Text(broken), value.Object(value.Member{Name: broken, Value: value.Null()}), value.Object().With(broken, value.Null()),
		} {
			if v.Check() == nil {
				t.Errorf("%q passed as %s", broken, v)
			}
		}
	}
}

func TestAFilledFormIsTheObjectOfAllItsMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(awkward(), 0, 8, rapid.ID).Draw(t, "names")
		slices.SortFunc(names, value.CompareNames)
		var all, fixed []value.Member
		var blanks []string
		var given []value.Value
		for _, name := range names {
			m := value.Member{Name: name, Value: rapid.OneOf(anyValue(1), rapid.Just(value.Value{})).Draw(t, "value")}
			if all = append(all, m); rapid.Bool().Draw(t, "blank") {
				blanks, given = append(blanks, name), append(given, m.Value)
			} else {
				fixed = append(fixed, m)
			}
		}
		if got, want := value.NewForm(value.Object(fixed...), blanks...).Fill(given...), value.Object(all...); !got.Equal(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
	if value.NewForm(value.Object(), "a").Fill(value.Float(math.NaN())).Check() == nil {
		t.Error("a form hid a NaN")
	}
}

func TestScratchValuesLastUntilResetAndTheirCopiesLonger(t *testing.T) {
	var scratch value.Scratch
	form := value.NewForm(value.Object(), "inner")
	rapid.Check(t, func(t *rapid.T) {
		var made, want []value.Value
		for _, size := range rapid.SliceOf(rapid.IntRange(0, 1200)).Draw(t, "sizes") {
			m := value.Member{Name: awkward().Draw(t, "name"), Value: value.Text(strings.Repeat("x", size))}
			made, want = append(made, scratch.Fill(form, scratch.Object(m))), append(want, form.Fill(value.Object(m)))
		}
		got := value.List(made...)
		scratch.Reset()
		scratch.Object(value.Member{Name: "over", Value: value.Text(strings.Repeat("y", 900))})
		scratch.Reset()
		if !got.Equal(value.List(want...)) {
			t.Fatalf("got %s, want %s", got, value.List(want...))
		}
	})
}

func TestSettingAPathIsSettingEachName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var got, want value.Value
		for range 8 {
			path := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", `"`}), 1, 2).Draw(t, "path")
			member := rapid.SampledFrom([]value.Value{{}, value.Int(1), value.Object()}).Draw(t, "member")
			if got = got.WithAt(path, member); len(path) == 2 {
				member = want.Get(path[0]).With(path[1], member)
			}
			if want = want.With(path[0], member); !got.Equal(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}

func TestALargeValueHasThePartsThatItWasMadeOf(t *testing.T) {
	large := value.Text(strings.Repeat("x", 10_000))
	rapid.Check(t, func(t *rapid.T) {
		members, items := []value.Member{{Name: "large", Value: large}}, []value.Value{large}
		for _, name := range rapid.SliceOfN(awkward(), 0, 6).Draw(t, "names") {
			part := rapid.SampledFrom([]value.Value{{}, large, value.Texts([]string{name})}).Draw(t, "part")
			members, items = append(members, value.Member{Name: name, Value: part}), append(items, part)
		}
		for _, made := range []value.Value{value.Object(members...), value.List(items...)} {
			parts := func(v value.Value) string { return fmt.Sprint(maps.Collect(v.Members()), slices.Collect(v.Items())) }
			if got, want := parts(made), parts(value.MustParse(made.String())); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}

func TestDepthIsKnownThroughWrappingAndParts(t *testing.T) {
	v := value.Text(strings.Repeat("[", 2000))
	for depth := 1; depth <= value.MaxDepth+2; depth++ {
		if v = value.List(value.Int(1), v); depth%2 == 0 {
			v = value.Object(value.Member{Name: "a", Value: v.Index(1)})
		}
		if err := v.Check(); (err != nil) != (depth > value.MaxDepth) {
			t.Fatalf("at a depth of %d: %v", depth, err)
		}
	}
}
