package value

import "github.com/go-json-experiment/json"

// From converts a Go value, such as a struct with json tags.
func From[T any](native T) (Value, error) {
	data, err := json.Marshal(native)
	if err != nil {
		return Value{}, err
	}
	return Parse(data)
}

// To converts v to a Go value, such as a struct with json tags.
func To[T any](v Value) (T, error) {
	var native T
	err := json.Unmarshal(asBytes(v.text), &native)
	return native, err
}

// MarshalJSON returns the canonical text, or null if v is absent.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.IsZero() {
		v = Null()
	}
	return []byte(v.text), v.broken()
}

// UnmarshalJSON sets v to what [Parse] makes of data.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}
