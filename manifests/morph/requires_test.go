package morph

import "testing"

func TestRequires(t *testing.T) {
	for requires, met := range map[string]bool{
		`{"empryo": ">=99", "hosts": ["desktop"], "platforms": ["linux"]}`: true,
		`{"morphogen": ">=1.2 <2"}`:                                        true, `{"morphogen": "^1.1.0"}`: true, `{"morphogen": "~1.2"}`: true, `{"morphogen": "1.2.3"}`: true,
		`{"morphogen": ">1.2.3"}`: false, `{"morphogen": "^0.9"}`: false, `{"morphogen": "~1.1"}`: false, `{"morphogen": ">=1 <=1.2"}`: false,
		`{"platforms": ["windows"]}`: false, `{"hosts": ["watch"]}`: false,
	} {
		if why := mustParse(t, `{"requires": `+requires+`}`).Unmet(App{Version: "1.2.3", OS: "linux"}); (why == "") != met {
			t.Errorf("%s: got %q", requires, why)
		}
	}
	if why := mustParse(t, `{"requires": {"morphogen": ">=9"}}`).Unmet(App{Version: "(devel)"}); why != "" {
		t.Errorf("a build that is no release: %s", why)
	}
}
