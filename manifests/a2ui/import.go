package a2ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A few components can name each other often enough to make billions.
const (
	maxDepth     = 64
	maxSteps     = 20_000
	bytesPerStep = 256
)

// Import turns the first surface of a stream into a morph file that loads whole.
func Import(name string, data []byte) (file []byte, lost []string, err error) {
	wrapper, messages, err := readStream(name, data)
	if err != nil {
		return nil, nil, err
	}
	surfaces, err := play(messages)
	if err != nil {
		return nil, nil, err
	}
	first := slices.IndexFunc(surfaces, func(s *surface) bool { return !s.components["root"].IsZero() })
	if first < 0 {
		return nil, nil, document.Problems{{File: name, Message: `no surface has a component with the id "root"`}}
	}
	im := importer{
		surface: surfaces[first], keys: make(map[string]string), used: make(map[string]bool), passwords: make(map[string]bool),
		file: morph.File{SchemaVersion: 1, State: make(map[string]value.Value)},
	}
	for _, other := range slices.Delete(surfaces, first, first+1) {
		im.lose("the surface %q: a morph has one", other.id)
	}
	im.convert(wrapper)
	if im.steps > maxSteps {
		return nil, nil, document.Problems{{File: name, Message: "written out, the surface is far more than a morph can hold"}}
	}
	// Reading it applies the format's limits.
	fitted, err := morph.Parse("morph.json", []byte(morph.Format(im.file)))
	if err != nil {
		return nil, nil, err
	}
	for _, p := range fitted.Dropped {
		im.lose("%s: %s", p.Path, p.Message)
	}
	return []byte(morph.Format(fitted) + "\n"), im.list, nil
}

type importer struct {
	*surface
	losses
	file morph.File

	keys      map[string]string // of the state, by pointer
	used      map[string]bool   // pointers whose values are shown
	passwords map[string]bool   // pointers that obscured fields write to
	open      []component       // those being converted, outermost first
	steps     int
}

func (im *importer) spend(steps int) bool {
	im.steps += steps
	return im.steps <= maxSteps
}

// component is one use of a component.
type component struct {
	value.Value
	id, kind string
	scope    scope
}

func (c component) String() string { return fmt.Sprintf("%s %q", identifier(c.kind, 40), c.id) }

func (im *importer) convert(wrapper value.Value) {
	theme := im.created.Get("theme")
	im.file.Name = im.literal(cmp.Or(wrapper.Get("name").TextOrEmpty(), theme.Get("agentDisplayName").TextOrEmpty(), im.id))
	im.file.Description = im.literal(wrapper.Get("description").TextOrEmpty())
	im.file.Accent = im.literal(theme.Get("primaryColor").TextOrEmpty())
	if hasAny(theme, "iconUrl") {
		im.lose("the theme's icon")
	}
	// Inputs cannot work without a key of the state, so they get theirs first.
	for _, id := range slices.Sorted(maps.Keys(im.components)) {
		c := im.components[id]
		if pointer := c.Get("value").Get("path").TextOrEmpty(); c.Get("variant").TextOrEmpty() == "obscured" {
			im.passwords[pointerTo(steps(pointer))] = pointer != ""
		} else if initial := im.data.at(steps(pointer)).leaf; strings.HasPrefix(pointer, "/") && initial.IsScalar() {
			im.stateKey(steps(pointer), initial)
		}
	}
	im.file.Surface = &morph.Surface{Title: im.file.Name, Header: true, Footer: true, Blocks: im.blocks(value.Text("root"), nil, room{true, true})}
	im.keepRestOfModel(nil, im.data)
}

// room says which containers may still stand where a component does.
type room struct{ grid, tabs bool }

func (im *importer) find(id value.Value, in scope) (component, bool) {
	c := component{Value: im.components[id.TextOrEmpty()], id: id.TextOrEmpty(), scope: in}
	c.kind = c.Get("component").TextOrEmpty()
	isOpen := slices.ContainsFunc(im.open, func(o component) bool { return o.id == c.id && slices.Equal(o.scope, in) })
	switch {
	case c.IsZero():
		im.lose("the component %s, which the stream never sends", cmp.Or(id.Excerpt(), "that is left unnamed"))
	case isOpen || len(im.open) == maxDepth:
		im.lose("%s: it holds itself, or is nested too deeply", c)
	default:
		return c, im.spend(1)
	}
	return c, false
}

func (im *importer) blocks(id value.Value, in scope, r room) morph.Blocks {
	c, ok := im.find(id, in)
	if !ok {
		return nil
	}
	im.open = append(im.open, c)
	defer func() { im.open = im.open[:len(im.open)-1] }()
	if hasAny(c.Value, "checks", "validationRegexp") {
		im.lose("%s: its checks", c)
	}
	if hasAny(c.Value, "accessibility") {
		im.lose("%s: its accessibility label", c)
	}
	if hasAny(c.Value, "justify", "align", "fit") {
		im.lose("alignment and fit, which the app decides")
	}
	switch c.kind {
	case "Card":
		im.lose("the frames of cards, whose content is kept")
		return im.blocks(c.Get("child"), in, r)
	case "Column", "List", "Row":
		if c.kind == "Row" || c.Get("direction").TextOrEmpty() == "horizontal" {
			return im.row(c, r)
		}
		return im.column(c, r)
	case "Tabs":
		return im.tabs(c, r)
	case "ChoicePicker":
		return im.choice(c)
	}
	if block := im.leaf(c); block != nil {
		return morph.Blocks{block}
	}
	return nil
}

// children converts each child, or the template's component for each item of its list.
func (im *importer) children(c component, r room) (each []morph.Blocks) {
	children := c.Get("children")
	for id := range children.Items() {
		each = append(each, im.blocks(id, c.scope, r))
	}
	if pointer, ok := children.Get("path").Text(); ok {
		path := c.scope.resolve(pointer)
		im.used[pointerTo(path)] = true
		im.lose("%s: its items are written out, and no longer follow the data", c)
		for i := 0; i < len(im.data.at(path).parts) && im.spend(0); i++ {
			each = append(each, im.blocks(children.Get("componentId"), append(slices.Clip(path), strconv.Itoa(i)), r))
		}
	}
	return slices.DeleteFunc(each, func(b morph.Blocks) bool { return b == nil })
}

// only returns the one block of each child, if all are of one kind.
func only[B morph.Block](each []morph.Blocks) ([]B, bool) {
	var found []B
	for _, blocks := range each {
		b, ok := blocks[0].(B)
		if !ok || len(blocks) > 1 {
			return nil, false
		}
		found = append(found, b)
	}
	return found, found != nil
}

func (im *importer) column(c component, r room) morph.Blocks {
	each := im.children(c, r)
	texts, ok := only[*morph.Text](each)
	if !ok || c.kind != "List" && !hasAny(c.Get("children"), "path") {
		return slices.Concat(each...)
	}
	list := new(morph.List)
	for _, t := range texts {
		list.Items = append(list.Items, morph.Row{Text: t.Text})
	}
	return morph.Blocks{list}
}

func (im *importer) row(c component, r room) morph.Blocks {
	const mostColumns = 6
	each := im.children(c, room{tabs: r.tabs})
	if len(each) < 2 {
		return slices.Concat(each...)
	}
	if texts, ok := only[*morph.Text](each); ok {
		return morph.Blocks{joined(texts)}
	}
	if texts, ok := only[*morph.Text](each[1:]); ok {
		if badges, ok := only[*morph.Badges](each[:1]); ok && badges[0].Items[0].Text == blank {
			badges[0].Items[0].Text = joined(texts).Text
			return each[0]
		}
	}
	if all, ok := only[*morph.Badges](each); ok {
		for _, more := range all[1:] {
			all[0].Items = append(all[0].Items, more.Items...)
		}
		return each[0]
	}
	if buttons, ok := only[*morph.Button](each); ok && len(buttons) <= mostColumns {
		row := new(morph.Buttons)
		for _, b := range buttons {
			row.Items = append(row.Items, b.Action)
		}
		return morph.Blocks{row}
	}
	if !r.grid {
		im.lose("%s: its children are stacked, since a grid cannot stand in a grid or a tab", c)
		return slices.Concat(each...)
	}
	grid := &morph.Grid{Columns: morph.GridColumns(min(len(each), mostColumns))}
	for _, blocks := range each {
		grid.Items = append(grid.Items, morph.Area{Blocks: blocks})
	}
	var weights []string
	for id := range c.Get("children").Items() {
		weights = append(weights, im.components[id.TextOrEmpty()].Get("weight").String())
	}
	if len(slices.Compact(weights)) > 1 {
		im.lose("%s: the weights of its children", c)
	}
	return morph.Blocks{grid}
}

func joined(texts []*morph.Text) *morph.Text {
	var words []string
	for _, t := range texts {
		words = append(words, strings.TrimSpace(t.Text))
	}
	line := *texts[0]
	line.Text = strings.Join(words, " ")
	return &line
}

func (im *importer) tabs(c component, r room) morph.Blocks {
	tabs := new(morph.Tabs)
	var stacked morph.Blocks
	for tab := range c.Get("tabs").Items() {
		title, blocks := im.template(tab.Get("title"), c.scope), im.blocks(tab.Get("child"), c.scope, room{})
		tabs.Tabs = append(tabs.Tabs, morph.Tab{Label: title, Blocks: blocks})
		stacked = append(append(stacked, &morph.Heading{Text: title, Level: "s"}), blocks...)
	}
	if !r.tabs {
		im.lose("%s: its pages are stacked, since tabs cannot stand in a tab", c)
		return stacked
	}
	return morph.Blocks{tabs}
}

func (im *importer) choice(c component) morph.Blocks {
	label := im.template(c.Get("label"), c.scope)
	if hasAny(c.Value, "filterable", "displayStyle") {
		im.lose("%s: its filter and style", c)
	}
	if c.Get("variant").TextOrEmpty() != "multipleSelection" {
		menu := &morph.Select{Label: label, Key: im.inputKey(c, value.Text(""))}
		for option := range c.Get("options").Items() {
			menu.Options = append(menu.Options, morph.Option{Label: im.template(option.Get("label"), c.scope), Value: im.fixed(option.Get("value"), c.scope)})
		}
		return morph.Blocks{menu}
	}
	im.lose("%s: its list of choices, in place of which each option has a key of the state", c)
	path, chosen := []string{c.id}, c.Get("value")
	if pointer, ok := chosen.Get("path").Text(); ok {
		path = c.scope.resolve(pointer)
		im.used[pointerTo(path)], chosen = true, im.data.at(path).value()
	}
	list, picked := &morph.Checklist{Label: label}, slices.Collect(chosen.Items())
	for option := range c.Get("options").Items() {
		key := im.stateKey(append(slices.Clip(path), option.Get("value").TextOrEmpty()), value.Bool(slices.ContainsFunc(picked, option.Get("value").Equal)))
		list.Items = append(list.Items, morph.Checkbox{Label: im.template(option.Get("label"), c.scope), Key: key})
	}
	return morph.Blocks{list}
}

// blank is the text of a badge that is only an icon: a no-break space.
const blank = "\u00a0"

// leaf converts a component that becomes one block, or none.
func (im *importer) leaf(c component) morph.Block {
	text := func(key string) string { return im.template(c.Get(key), c.scope) }
	switch variant := c.Get("variant").TextOrEmpty(); c.kind {
	case "Text":
		return textBlock(text("text"), variant)
	case "Divider":
		return new(morph.Divider)
	case "Icon":
		if icon := im.icon(c); icon != "" {
			return &morph.Badges{Items: []morph.Badge{{Text: blank, Icon: icon}}}
		}
	case "Image":
		// The address is written out, so that the morph's reach names its host.
		src := im.fixed(c.Get("url"), c.scope)
		if variant == "avatar" {
			return &morph.Avatars{Items: []morph.Avatar{{Name: cmp.Or(text("description"), "Avatar"), Image: src}}}
		}
		return &morph.Image{Src: src, Alt: text("description"), Height: map[string]int{"icon": 24, "smallFeature": 100}[variant]}
	case "Video", "AudioPlayer":
		im.lose("%s: the player, in place of which there is a link", c)
		label := cmp.Or(text("description"), strings.TrimSuffix(c.kind, "Player"))
		return &morph.Button{Action: morph.Action{Label: label, Icon: "play", Effects: morph.Effects{Href: im.fixed(c.Get("url"), c.scope)}}}
	case "Button":
		button := im.button(c)
		button.Effects = im.action(c)
		return button
	case "Modal":
		return im.modal(c)
	case "TextField", "DateTimeInput":
		if variant == "obscured" {
			im.lose("%s: a morph has no password field, since its state is saved and the agent may read it", c)
			return nil
		}
		if c.kind == "DateTimeInput" || variant == "number" {
			im.lose("%s: its picker, in place of which there is a text field", c)
		}
		return &morph.Field{Label: text("label"), Key: im.inputKey(c, value.Text("")), Multiline: variant == "longText"}
	case "CheckBox":
		return &morph.Checkbox{Label: text("label"), Key: im.inputKey(c, value.Bool(false))}
	case "Slider":
		least, _ := c.Get("min").Float()
		most, _ := c.Get("max").Float()
		slider := &morph.Slider{Label: text("label"), Key: im.inputKey(c, value.Float(least)), Min: least, Max: most, Step: 1}
		if most-least <= 1 {
			slider.Step = (most - least) / 100
		}
		return slider
	default:
		im.lose("%s: it is not in the basic catalog", c)
	}
	return nil
}

func textBlock(text, variant string) morph.Block {
	level, isHeading := map[string]string{"h1": "l", "h2": "l", "h3": "m", "h4": "s", "h5": "s"}[variant]
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case isHeading:
		return &morph.Heading{Text: strings.TrimLeft(text, "# "), Level: level}
	case strings.Count(text, "*") > 1 || strings.ContainsAny(text, "`\n") || strings.Contains(text, "](") || strings.HasPrefix(text, "# "):
		return &morph.Markdown{Text: text}
	case variant == "caption":
		return &morph.Text{Text: text, Size: "s", Tone: "muted"}
	}
	return &morph.Text{Text: text}
}

func (im *importer) icon(c component) string {
	name := c.Get("name")
	if !hasAny(name, "svgPath") {
		if icon := lucideName(im.fixed(name, c.scope)); icon != "" {
			return icon
		}
	}
	im.lose("%s: Lucide has no such icon that we know of", c)
	return ""
}

// lucideName returns Lucide's name for an icon of the basic catalog, which has Material's names.
func lucideName(name string) string {
	const pairs = `accountcircle=circle-user add=plus arrowback=arrow-left arrowforward=arrow-right attachfile=paperclip
		calendartoday=calendar call=phone camera check close=x delete=trash download edit=pencil error=circle-alert
		event=calendar fastforward=fast-forward favorite=heart favoriteoff=heart-off folder help=circle-help home=house info
		locationon=map-pin lock lockopen=lock-open mail menu morehoriz=ellipsis morevert=ellipsis-vertical notifications=bell
		notificationsoff=bell-off pause payment=credit-card person=user phone photo=image play print=printer
		priorityhigh=circle-alert refresh=refresh-cw rewind search send settings share=share-2 shoppingcart=shopping-cart
		skipnext=skip-forward skipprevious=skip-back star starhalf=star-half staroff=star-off stop=square upload
		visibility=eye visibilityoff=eye-off volumedown=volume-1 volumemute=volume volumeoff=volume-x volumeup=volume-2
		warning=triangle-alert`
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	for pair := range strings.FieldsSeq(pairs) {
		if theirs, ours, _ := strings.Cut(pair, "="); theirs == name {
			return cmp.Or(ours, theirs)
		}
	}
	return ""
}

// button converts how a button looks.
func (im *importer) button(c component) *morph.Button {
	button := new(morph.Button)
	button.Tone = map[string]string{"primary": "primary", "borderless": "quiet"}[c.Get("variant").TextOrEmpty()]
	im.caption(button, im.blocks(c.Get("child"), c.scope, room{}))
	return button
}

// caption gives a button the words and icon of some blocks.
func (im *importer) caption(button *morph.Button, blocks morph.Blocks) {
	var words []string
	for _, block := range blocks {
		switch b := block.(type) {
		case *morph.Text:
			words = append(words, b.Text)
		case *morph.Heading:
			words = append(words, b.Text)
		case *morph.Markdown:
			words = append(words, b.Text)
		case *morph.Badges:
			words, button.Icon = append(words, b.Items[0].Text), b.Items[0].Icon
		default:
			im.lose("a button's %s: a button holds only text and an icon", b.Kind())
		}
	}
	button.Label = strings.TrimSpace(strings.Join(words, " "))
}

// action turns an event, which A2UI sends to its agent, into a prompt for ours.
func (im *importer) action(c component) morph.Effects {
	if call := c.Get("action").Get("functionCall"); call.Get("call").TextOrEmpty() == "openUrl" {
		return morph.Effects{Href: im.template(call.Get("args").Get("url"), c.scope)}
	}
	event := c.Get("action").Get("event")
	context := event.Get("context")
	switch {
	case event.IsZero():
		return morph.Effects{}
	case context.Len() == 1 && hasAny(context, "prompt"): // as Export writes it
		return morph.Effects{Prompt: im.template(context.Get("prompt"), c.scope)}
	}
	im.lose("%s: its event has no server to go to, so the button places a prompt that describes it", c)
	lines := []string{"Handle the event " + im.literal(event.Get("name").String()) + "."}
	for name, v := range context.Members() {
		lines = append(lines, im.literal(name)+": "+im.template(v, c.scope))
	}
	return morph.Effects{Prompt: strings.Join(lines, "\n")}
}

func (im *importer) modal(c component) morph.Block {
	button := new(morph.Button)
	if trigger, ok := im.find(c.Get("trigger"), c.scope); ok && trigger.kind == "Button" {
		button = im.button(trigger)
		im.lose("%s: its own action, since it opens the popup", trigger)
	} else {
		im.caption(button, im.blocks(c.Get("trigger"), c.scope, room{}))
	}
	content := im.blocks(c.Get("content"), c.scope, room{true, true})
	button.Open = fmt.Sprint("popup-", len(im.file.Popups)+1)
	im.file.Popups = append(im.file.Popups, morph.Popup{ID: button.Open, Title: button.Label, Blocks: content})
	return button
}
