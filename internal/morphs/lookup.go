package morphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Found is the result of a lookup.
type Found struct {
	Text string `json:"text"` // only what the morph lets reach a model
	Host string `json:"host"` // that it came from, with no port
	Run  string `json:"run"`
}

// Lookup runs one of a morph's lookups, and stores the run.
func (r *Runtime) Lookup(ctx context.Context, id, name string, params map[string]string) (Found, error) {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return Found{}, err
	}
	if !m.mayUseLayer() {
		return Found{}, m.withheld("its lookups")
	}
	p, err := m.Program()
	if err != nil {
		return Found{}, err
	}
	var found Found
	var names []string
	data := value.Object()
	for _, lookup := range m.File.Lookups {
		if names = append(names, lookup.Name); lookup.Name != name {
			continue
		}
		var known []string
		for _, param := range lookup.Params {
			known, data = append(known, param.Name), data.With(param.Name, value.Text(params[param.Name]))
		}
		for _, given := range slices.Sorted(maps.Keys(params)) {
			if !slices.Contains(known, given) {
				return found, fmt.Errorf("the lookup %s has no parameter %q; %s", name, given, cmp.Or(document.Suggest(given, known), "it takes none"))
			}
		}
		_, host := address.Split(lookup.URL)
		found.Host = address.Hostname(host)
	}
	if p.Lookups[name] == nil {
		return found, fmt.Errorf("%s has no lookup %q; %s", id, name, cmp.Or(document.Suggest(name, names), "it declares none"))
	}
	screen, err := r.session(m).current(ctx, m)
	if err != nil {
		return found, err
	}
	tools := r.requestTools(m)
	tools[compile.ToolLookup] = tool(func(ctx context.Context, lookup viewtree.Request) (value.Value, error) {
		response, err := r.Feeds.Lookup(ctx, m.permit(), lookup.URL, lookup.Headers)
		return value.Object().With("body", p.TrimLookup(name, response.Body)), err
	})
	defer r.session(m).lendHelper(ctx, m)()
	run, ended, err := r.request(ctx, m, p.Lookups[name], "lookup "+name, compile.LookupArgs(data, screen.Tree.State), tools)
	switch found.Run = run; {
	case err != nil:
		return found, err
	case ended.Failure != nil:
		return found, errors.New(ended.Failure.Message)
	}
	found.Text = ended.Outputs.Get("result").TextOrEmpty()
	return found, nil
}
