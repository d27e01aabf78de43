package agentlayer

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A taints is a folder that remembers what each host has given to the agents
// of a project, so that any process can tell when a call carries some of it. A
// host's file holds no text, but the hashes of its telling phrases, oldest first.
type taints string

const (
	hashSize     = 8
	mostPhrases  = 1 << 17 // of one host
	phraseWords  = 3
	tellingBytes = 14 // of a phrase of common words
	tellingWhole = 8  // of one that is a whole value
	tellingCode  = 6  // of one with a digit in it, such as a ticket's key
)

// remember notes that an agent is given data from a host.
func (t taints) remember(host string, data value.Value) error {
	fresh := map[uint64]bool{}
	for text := range stringsIn(data) {
		words := wordsOf(text)
		whole := strings.Join(words[:min(len(words), phraseWords+1)], " ")
		for phrase := range phrasesOf(words) {
			if n := len(phrase); n >= tellingBytes || n >= tellingWhole && phrase == whole || n >= tellingCode && strings.ContainsFunc(phrase, unicode.IsDigit) {
				fresh[hashOf(phrase)] = true
			}
		}
	}
	if err := os.MkdirAll(string(t), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(t), ".lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	path := filepath.Join(string(t), url.QueryEscape(host))
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var kept []byte
	for hash := range hashesIn(old) {
		if !fresh[hash] {
			kept = binary.LittleEndian.AppendUint64(kept, hash)
		}
	}
	for hash := range fresh {
		kept = binary.LittleEndian.AppendUint64(kept, hash)
	}
	return maybe.WriteFile(path, kept[max(0, len(kept)-max(mostPhrases, len(fresh))*hashSize):], 0o600)
}

// carriedBy returns the hosts of which some inputs hold a phrase, with their ports and without.
func (t taints) carriedBy(inputs value.Value) (hosts []string, err error) {
	files, err := os.ReadDir(string(t))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	carried := map[uint64]bool{}
	for text := range stringsIn(inputs) {
		for _, spelling := range slices.Compact([]string{text, unescaped(text)}) {
			for phrase := range phrasesOf(wordsOf(spelling)) {
				carried[hashOf(phrase)] = true
			}
		}
	}
	for _, f := range files {
		if strings.HasPrefix(f.Name(), ".") {
			continue
		}
		known, err := os.ReadFile(filepath.Join(string(t), f.Name()))
		if err != nil {
			return nil, err
		}
		for hash := range hashesIn(known) {
			if carried[hash] {
				host := unescaped(f.Name())
				hosts = append(hosts, host, hostOf(&url.URL{Host: host}))
				break
			}
		}
	}
	return hosts, nil
}

// unescaped undoes the escapes of a URL, and leaves a stray % as it is.
func unescaped(text string) string {
	parts := strings.Split(text, "%")
	for i := 1; i < len(parts); i++ {
		escape := "%" + parts[i][:min(2, len(parts[i]))]
		plain, err := url.PathUnescape(escape)
		if err != nil {
			plain = escape
		}
		parts[i] = plain + parts[i][len(escape)-1:]
	}
	return strings.Join(parts, "")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// phrasesOf yields each run of up to phraseWords words.
func phrasesOf(words []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := range words {
			for end := start + 1; end <= min(start+phraseWords, len(words)); end++ {
				if !yield(strings.Join(words[start:end], " ")) {
					return
				}
			}
		}
	}
}

func hashOf(phrase string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(phrase))
	return h.Sum64()
}

func hashesIn(data []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for len(data) >= hashSize && yield(binary.LittleEndian.Uint64(data)) {
			data = data[hashSize:]
		}
	}
}

// stringsIn yields every text and number in a value, at any depth.
func stringsIn(v value.Value) iter.Seq[string] {
	return func(yield func(string) bool) { walkStrings(v, yield) }
}

func walkStrings(v value.Value, yield func(string) bool) bool {
	if text, ok := v.Text(); ok {
		return yield(text)
	}
	if _, ok := v.Float(); ok {
		return yield(v.String())
	}
	for item := range v.Items() {
		if !walkStrings(item, yield) {
			return false
		}
	}
	for _, member := range v.Members() {
		if !walkStrings(member, yield) {
			return false
		}
	}
	return true
}

// taintRows notes that an agent is given rows, which any of a morph's feeds may have brought.
func (s *standing) taintRows(m *morphs.Morph, rows []viewtree.Row) error {
	if !s.tracksTaint || len(rows) == 0 {
		return nil
	}
	var facts []value.Value
	for _, row := range rows {
		facts = append(facts, factsOf(row))
	}
	for _, pulse := range m.File.Pulses {
		if err := s.taint(pulse.URL, value.List(facts...)); err != nil {
			return err
		}
	}
	return nil
}
