package morphs

import (
	"crypto/ed25519"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Policy is what a user or their organisation allows of morphs. It is the key
// "cells" of config.json in the user's config folder, and never in a project.
type Policy struct {
	RequireSigned string   `json:"requireSigned,omitzero"` // official, trusted or any; "" asks for no signature
	TrustedKeys   []string `json:"trustedKeys,omitempty"`  // Ed25519, in base64
	Directories   []string `json:"directories,omitempty"`  // the URLs of catalogs to install from
	// ReachesAll gives morphs to every agent, and not only to the one that builds them.
	ReachesAll  bool   `json:"reachesAll"`
	AutoApprove bool   `json:"autoApprove"`
	Views       string `json:"views,omitzero"` // any, signed or off; "" is any

	keys []ed25519.PublicKey
}

func (f Folders) policyPath() string { return filepath.Join(f.Config, "config.json") }

// parsePolicy is strict, since a misspelt rule would be no rule.
func parsePolicy(path string, text []byte) (p Policy, err error) {
	if text == nil {
		return p, nil
	}
	doc, err := document.Parse(path, text)
	if err != nil {
		return p, err
	}
	check := &document.Checker{Code: string(organism.ParseFailed)}
	texts := func(list document.Node) (all []string) {
		check.List(list)
		for _, item := range list.Items() {
			all = append(all, check.Text(item))
		}
		return all
	}
	check.Object(doc.Root(), "cells")
	cells := doc.Root().Get("cells")
	check.Object(cells, "requireSigned", "trustedKeys", "directories", "reach", "autoApprove", "views")
	p = Policy{
		RequireSigned: check.OneOf(cells.Get("requireSigned"), "official", "trusted", "any"),
		TrustedKeys:   texts(cells.Get("trustedKeys")),
		Directories:   texts(cells.Get("directories")),
		ReachesAll:    check.OneOf(cells.Get("reach"), "morph", "all") == "all",
		AutoApprove:   check.Bool(cells.Get("autoApprove")),
		Views:         check.OneOf(cells.Get("views"), "any", "signed", "off"),
	}
	for _, written := range cells.Get("trustedKeys").Items() {
		key, err := morph.ParseKey(written.Value.TextOrEmpty())
		if p.keys = append(p.keys, key); err != nil {
			check.Add(written.Problem("%v", err))
		}
	}
	return p, check.Problems.Err()
}

// SetReachesAll changes [Policy.ReachesAll].
func (c *Catalog) SetReachesAll(all bool) error {
	if c.forAgent {
		return ErrUsersOwn
	}
	reach := "morph"
	if all {
		reach = "all"
	}
	path := c.folders.policyPath()
	defer c.touched()
	return rewrite(path, func(text []byte) ([]byte, error) {
		var root value.Value
		if text != nil {
			doc, err := document.Parse(path, text)
			if err != nil {
				return nil, err
			}
			root = doc.Root().Value
		}
		indented := jsontext.Value(root.With("cells", root.Get("cells").With("reach", value.Text(reach))).String())
		err := indented.Indent(jsontext.WithIndent("  "))
		return indented, err
	})
}

func (p Policy) judge(f *morph.File) Signature {
	key, err := f.Signer()
	switch {
	case err != nil:
		return Signature{Verdict: Invalid}
	case key == nil:
		return Signature{Verdict: Unsigned}
	case slices.ContainsFunc(p.keys, func(trusted ed25519.PublicKey) bool { return trusted.Equal(key) }):
		return Signature{SignedTrusted, f.Signature.Key}
	}
	return Signature{Signed, f.Signature.Key}
}

// refuses says why a morph with this signature may not be on.
func (p Policy) refuses(s Signature) string {
	switch p.RequireSigned {
	case "":
		return ""
	case "official":
		return "the policy requires an official signature, and Morphogen has no official key"
	}
	return s.lacks("the policy requires", p.RequireSigned == "trusted")
}

// blocksViews says why the policy drops a morph's views, if it has any.
func (p Policy) blocksViews(f *morph.File, s Signature) string {
	for block := range f.AllBlocks() {
		switch _, isView := block.(*morph.View); {
		case isView && p.Views == "off":
			return "the policy turns views off"
		case isView && p.Views == "signed":
			return s.lacks("for views, the policy requires", len(p.keys) > 0)
		}
	}
	return ""
}

func (s Signature) lacks(demand string, trustedKey bool) string {
	switch {
	case s.Verdict == Unsigned:
		return demand + " a signature, and the file has none"
	case s.Verdict == Invalid:
		return demand + " a signature, and the file has changed since it was signed"
	case s.Verdict == Signed && trustedKey:
		return demand + " a signature by one of its trustedKeys, and the file's is by another key"
	}
	return ""
}
