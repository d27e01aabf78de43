package organism

import (
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const bundleContract = "morphogen.bundle.v1"

// Bundle carries a manifest, with what it needs, from one place to another.
// A [Loader] checks each manifest against its reference before it uses it.
type Bundle struct {
	Root      string
	Manifests value.Value // an object from reference to manifest
	Values    value.Value // an object from reference to stored value
}

// IsBundle reports whether a document says that it is a bundle.
func IsBundle(doc *document.Document) bool {
	return doc.Root().Value.Get("contract").Equal(value.Text(bundleContract))
}

// ReadBundle reads a bundle file, and checks its values against their references.
func ReadBundle(doc *document.Document) (*Bundle, error) {
	r := reader{Checker: &document.Checker{Code: string(ParseFailed)}}
	root := doc.Root()
	if !r.Object(root, "contract", "root", "manifests", "values") || !r.Require(root, "contract", "root", "manifests") {
		return nil, r.Problems.Err()
	}
	r.OneOf(root.Get("contract"), bundleContract)
	manifests, values := root.Get("manifests"), root.Get("values")
	bundle := &Bundle{Root: r.Text(root.Get("root")), Manifests: manifests.Value, Values: values.Value}
	if r.Object(manifests) && manifests.Get(bundle.Root).Missing() {
		r.Add(root.Get("root").Problem("the root is not among the bundle's manifests"))
	}
	r.Object(values)
	for ref, entry := range values.Members() {
		if !entry.Value.Matches(ref) {
			r.refuse(DigestMismatch, entry.Problem("the value does not have this digest"))
		}
	}
	if err := r.Problems.Err(); err != nil {
		return nil, err
	}
	return bundle, nil
}

// Pack bundles m with the manifests below it, and with the stored values that
// their const cells name, which it gets from stored.
func (m *Manifest) Pack(stored func(ref string) (value.Value, error)) (*Bundle, error) {
	var values []value.Member
	for _, each := range m.Tree() {
		for _, ref := range each.refs {
			v, err := stored(ref)
			if err != nil {
				return nil, err
			}
			values = append(values, member(ref, v))
		}
	}
	return &Bundle{Root: m.Digest.String(), Manifests: m.Closure(), Values: value.Object(values...)}, nil
}

// Value returns the bundle as its file holds it.
func (b *Bundle) Value() value.Value {
	return value.Object(
		member("contract", value.Text(bundleContract)), member("manifests", b.Manifests),
		member("root", value.Text(b.Root)), member("values", b.Values))
}

// BundleName returns the name of the file in which a transport serves ref.
func BundleName(ref string) string { return ref[len("blake3:"):] + ".bundle.json" }
