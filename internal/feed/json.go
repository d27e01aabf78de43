package feed

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func jsonOrText(data []byte) value.Value {
	v, err := parseJSON(data)
	if err != nil {
		return value.Text(strings.ToValidUTF8(string(data), "\uFFFD"))
	}
	return v
}

// parseJSON returns nothing for an empty text.
func parseJSON(data []byte) (value.Value, error) {
	text, err := document.Decode(data)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return value.Value{}, err
	}
	v, err := value.Parse(text)
	if err != nil && json.Valid(text) {
		return value.Parse(mended(text))
	}
	return v, err
}

// mended reads JSON as a browser does: of a repeated key the last counts, and
// broken Unicode, as where a server has cut a title, becomes U+FFFD.
func mended(valid []byte) []byte {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // it is valid
	text, _ := json.Marshal(tree)
	return text
}
