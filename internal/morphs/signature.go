package morphs

import "strings"

// Signature is what a morph's signature says of it.
type Signature struct {
	Verdict Verdict `json:"verdict"`
	Key     string  `json:"key,omitzero"` // in base64, if the signature holds
}

// Verdict judges a signature.
type Verdict string

// The verdicts.
const (
	Unsigned      Verdict = "unsigned"
	Invalid       Verdict = "invalid" // the file has changed since it was signed
	Signed        Verdict = "signed"
	SignedTrusted Verdict = "trusted" // by one of the policy's keys
)

// String returns what a morph's card says of its signature.
func (s Signature) String() string {
	const shown = 12 // from the end, since all keys start alike
	key := strings.TrimRight(s.Key, "=")
	key = key[max(0, len(key)-shown):]
	switch s.Verdict {
	case Invalid:
		return "signature invalid"
	case Signed:
		return "signed, key …" + key
	case SignedTrusted:
		return "signed, trusted key …" + key
	}
	return string(s.Verdict)
}
