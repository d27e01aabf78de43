package value

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/blake3"
)

// Digest is the BLAKE3 hash of a canonical text.
type Digest [32]byte

const (
	digestPrefix = "blake3:"
	legacyPrefix = "sha256:"
	refLength    = len(digestPrefix) + 2*len(Digest{})
)

// Sum returns the digest of text that is already canonical.
func Sum(canonical []byte) (d Digest) {
	const chunk = 1024
	if len(canonical) <= chunk {
		return blake3.Sum256(canonical)
	}
	h := hashers.Get().(*blake3.Hasher) //nolint:forcetypeassert // the pool holds nothing else
	h.Reset()
	_, _ = h.Write(canonical) // which cannot fail
	h.Sum(d[:0])
	hashers.Put(h)
	return d
}

// Past one chunk, Sum256 would clear 10 KB for a hasher each time.
var hashers = sync.Pool{New: func() any { return blake3.New() }}

// Digest returns the digest of v. A large value is hashed only once.
func (v Value) Digest() Digest {
	if v.memo == nil {
		return Sum(asBytes(v.text))
	}
	v.memo.digestOnce.Do(func() { v.memo.digest = Sum(asBytes(v.text)) })
	return v.memo.digest
}

// ParseDigest reads the form that [Digest.String] writes.
func ParseDigest(s string) (Digest, bool) {
	var d Digest
	if !IsRef(s) || IsLegacyRef(s) {
		return d, false
	}
	_, err := hex.Decode(d[:], []byte(s[len(digestPrefix):]))
	return d, err == nil
}

// IsZero reports whether d is unset.
func (d Digest) IsZero() bool { return d == Digest{} }

// String returns "blake3:" and 64 hex digits.
func (d Digest) String() string { return asString(d.Append(make([]byte, 0, refLength))) }

// Append appends what [Digest.String] returns.
func (d Digest) Append(dst []byte) []byte {
	return hex.AppendEncode(append(dst, digestPrefix...), d[:])
}

// MarshalText implements [encoding.TextMarshaler].
func (d Digest) MarshalText() ([]byte, error) { return d.Append(nil), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	var ok bool
	if *d, ok = ParseDigest(string(text)); !ok {
		return fmt.Errorf("%q is not a digest", text)
	}
	return nil
}

// IsRef reports whether s has the form of a reference: one of our digests, or
// a legacy one.
func IsRef(s string) bool {
	return len(s) == refLength &&
		(strings.HasPrefix(s, digestPrefix) || IsLegacyRef(s)) &&
		strings.Trim(s[len(digestPrefix):], "0123456789abcdef") == ""
}

// IsLegacyRef reports whether a reference is a "sha256:" one, as the original
// Morphogen writes them.
func IsLegacyRef(ref string) bool { return strings.HasPrefix(ref, legacyPrefix) }

// Matches reports whether ref, of either form, is the digest of v.
func (v Value) Matches(ref string) bool {
	if IsLegacyRef(ref) {
		return v.LegacyRef() == ref
	}
	return v.Digest().String() == ref
}

// LegacyRef returns the reference that the original Morphogen gives v. Its
// canonical form is JavaScript's: keys that are array indices come first, and
// every number is a double.
func (v Value) LegacyRef() string {
	sum := sha256.Sum256(appendLegacy(make([]byte, 0, v.Size()), v))
	return legacyPrefix + hex.EncodeToString(sum[:])
}

func appendLegacy(dst []byte, v Value) []byte {
	if f, ok := v.Float(); ok {
		return appendFloat(dst, f)
	}
	if v.Kind() < KindList {
		return append(dst, v.text...)
	}
	parts := split(v.text)
	named := v.Kind() == KindObject
	if named {
		slices.SortStableFunc(parts, func(a, b Member) int { return cmp.Compare(arrayIndex(a.Name), arrayIndex(b.Name)) })
	}
	dst = append(dst, v.text[0])
	start := len(dst)
	for _, part := range parts {
		if dst = appendComma(dst, start); named {
			dst = append(AppendText(dst, part.Name), ':')
		}
		dst = appendLegacy(dst, part.Value)
	}
	return append(dst, v.text[len(v.text)-1])
}

// arrayIndex returns the index that name spells, or one past the largest.
func arrayIndex(name string) uint64 {
	n, err := strconv.ParseUint(name, 10, 32)
	if err != nil || strconv.FormatUint(n, 10) != name {
		return math.MaxUint32
	}
	return n
}

// Mentions yields all that reads as a reference in a document. A slot has no
// type that would say which of its texts are meant as one.
func Mentions(text string) iter.Seq[string] {
	const before, after = len("blake3"), len(":") + 2*len(Digest{})
	return func(yield func(string) bool) {
		for colon := before; colon+after <= len(text); colon++ {
			skip := strings.IndexByte(text[colon:len(text)-after+1], ':')
			if skip < 0 {
				return
			}
			colon += skip
			if ref := text[colon-before : colon+after]; IsRef(ref) && !yield(ref) {
				return
			}
		}
	}
}
