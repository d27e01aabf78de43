package morphfn

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The limits of a morph's state. The keys of the selection are not counted.
const (
	maxStateKeys  = 32
	maxStateBytes = 256 << 10
)

// ChangeState is change-state.v1. A state is its start, with what is saved over
// it; null there removes a key. Each of changes is an object of these, which
// apply in this order:
//
//	select  the id and facts of a row, for the keys selected and selected_*
//	set     values by key
//	inc     {key, by?}
//	toggle  {key}
//	append  {key, value}
//	remove  {key, value?, index?}: an item of a list or, with neither, the key
//
// Text stands for {key}. It returns the state as "@state", with "@save" if there is something new to save.
func ChangeState(in organism.Inputs) (value.Value, error) {
	s := state{now: in.Get("start"), saved: in.Get("saved")}
	for key, v := range s.saved.Members() {
		s.now = s.now.With(key, absentIfNull(v))
	}
	before := s
	for change := range in.Get("changes").Items() {
		if err := s.apply(hole.Clean(change)); err != nil {
			return value.Value{}, err
		}
	}
	var save value.Value
	if !s.now.Equal(before.now) {
		if n := s.countKeys(); n > maxStateKeys && n > before.countKeys() {
			return value.Value{}, fmt.Errorf("the state would have %d keys, and may have %d", n, maxStateKeys)
		}
		if size := s.now.Size(); size > maxStateBytes && size > before.now.Size() {
			return value.Value{}, fmt.Errorf("the state would take %d bytes, and may take %d", size, maxStateBytes)
		}
		save = s.saved
		for key, v := range s.saved.Members() {
			if v.Kind() == value.KindNull && in.Get("start").Get(key).IsZero() {
				save = save.With(key, value.Value{})
			}
		}
	}
	return value.Object(member("@save", save), member(hole.State, s.now)), nil
}

type state struct{ now, saved value.Value }

func absentIfNull(v value.Value) value.Value {
	if v.Kind() == value.KindNull {
		return value.Value{}
	}
	return v
}

func (s *state) set(key string, v value.Value) {
	s.now, s.saved = s.now.With(key, absentIfNull(v)), s.saved.With(key, v)
}

func isSelection(key string) bool { return key == "selected" || strings.HasPrefix(key, "selected_") }

func (s *state) countKeys() (n int) {
	for key := range s.now.Members() {
		if !isSelection(key) {
			n++
		}
	}
	return n
}

func (s *state) apply(change value.Value) error {
	verbs := []string{"select", "set", "inc", "toggle", "append", "remove"}
	if change.Kind() != value.KindObject {
		return fmt.Errorf("a change is %s, not an object", change.Kind())
	}
	for verb := range change.Members() {
		if !slices.Contains(verbs, verb) {
			return fmt.Errorf("%s is no change of state; use set, inc, toggle, append or remove", value.Text(verb).Excerpt())
		}
	}
	for _, verb := range verbs {
		if operand := change.Get(verb); !operand.IsZero() {
			if err := s.do(verb, operand); err != nil {
				return fmt.Errorf("%s: %w", verb, err)
			}
		}
	}
	return nil
}

func (s *state) do(verb string, operand value.Value) error {
	key, isText := operand.Text()
	switch {
	case verb == "select":
		s.selectRow(operand)
		return nil
	case verb == "set":
		return s.setAll(operand)
	case !isText:
		key = operand.Get("key").TextOrEmpty()
	}
	if err := checkKey(key); err != nil {
		return err
	}
	current := s.now.Get(key)
	switch verb {
	case "inc":
		return s.inc(key, operand.Get("by"))
	case "toggle":
		s.set(key, value.Bool(!hole.IsOn(hole.Render(current))))
	case "append":
		if item := operand.Get("value"); hole.Render(item) != "" {
			return s.setAll(value.Object(member(key, asList(current).Append(item))))
		}
	case "remove":
		s.remove(key, operand.Get("value"), operand.Get("index"))
	}
	return nil
}

func checkKey(key string) error {
	if key == "" || len(key) > 100 || strings.ContainsAny(key, ".|{}") {
		return fmt.Errorf("%s is no key: one has 1 to 100 bytes, and no dot, bar or brace", value.Text(key).Excerpt())
	}
	return nil
}

func (s *state) selectRow(row value.Value) {
	for key := range s.now.Members() {
		if isSelection(key) {
			s.set(key, value.Null())
		}
	}
	if id := hole.Render(row.Get("id")); id != "" {
		s.set("selected", value.Text(id))
	}
	const mostFacts = 48
	n := 0
	for _, facts := range []value.Value{row, row.Get("fields")} {
		for name, v := range facts.Members() {
			if v.IsScalar() && checkKey(name) == nil && n < mostFacts {
				s.set("selected_"+name, value.Text(hole.Render(v)))
				n++
			}
		}
	}
}

func (s *state) setAll(values value.Value) error {
	if values.Kind() != value.KindObject {
		return fmt.Errorf("it takes an object of values by key, not %s", values.Kind())
	}
	if values.Len() > 4*maxStateKeys {
		return fmt.Errorf("%d keys are more than the %d that a state may have", values.Len(), maxStateKeys)
	}
	for key, v := range values.Members() {
		if err := checkKey(key); err != nil {
			return err
		}
		isNoItem := func(item value.Value) bool { return !item.IsScalar() && item.Get("text").Kind() != value.KindText }
		if v.Kind() == value.KindObject || slices.ContainsFunc(slices.Collect(v.Items()), isNoItem) {
			return fmt.Errorf("%s takes text, a number, a boolean or a list of those, not %s", key, v.Excerpt())
		}
		s.set(key, v)
	}
	return nil
}

func (s *state) inc(key string, step value.Value) error {
	current := hole.Render(s.now.Get(key))
	n, ok := hole.Number(current)
	if !ok && current != "" {
		return fmt.Errorf("%s is %s, not a number", key, s.now.Get(key).Excerpt())
	}
	by, ok := hole.Number(hole.Render(step))
	if step.IsZero() {
		by = 1
	} else if !ok {
		return fmt.Errorf("by is %s, not a number", step.Excerpt())
	}
	if whole, isWhole := new(big.Int).SetString(current, 10); isWhole && by == math.Trunc(by) { // which a float may not hold
		exact, _ := big.NewFloat(by).Int(nil)
		sum, err := value.Parse(whole.Add(whole, exact).Append(nil, 10))
		if err != nil {
			return fmt.Errorf("%s would be too large", key)
		}
		s.set(key, sum)
		return nil
	}
	sum := n + by
	if math.Abs(sum) < 1e6 { // so that three steps of 0.1 make 0.3
		sum = math.Round(sum*1e9) / 1e9
	}
	if math.IsInf(sum, 0) {
		return fmt.Errorf("%s would be too large", key)
	}
	s.set(key, value.Float(sum))
	return nil
}

// asList makes one item of a value that is no list, so that appending loses nothing.
func asList(v value.Value) value.Value {
	switch {
	case v.Kind() == value.KindList:
		return v
	case hole.Render(v) == "":
		return value.List()
	}
	return value.List(v)
}

func (s *state) remove(key string, item, index value.Value) {
	if item.IsZero() && index.IsZero() {
		s.set(key, value.Null())
		return
	}
	items := slices.Collect(asList(s.now.Get(key)).Items())
	for i, each := range items {
		if index.IsZero() && hole.Render(each) == hole.Render(item) || hole.Render(index) == value.Int(i).String() {
			s.set(key, value.List(slices.Delete(items, i, i+1)...))
			return
		}
	}
}
