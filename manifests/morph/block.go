package morph

// Block is something to show. It is a pointer to one of the types in [Kinds].
type Block interface {
	// Kind returns the block's "kind" in a file.
	Kind() string
}

// Blocks lists blocks, from top to bottom.
type Blocks []Block

// Kinds returns an empty block of every kind.
func Kinds() []Block {
	return []Block{
		new(Heading), new(Text), new(Markdown), new(Code), new(Callout), new(Divider),
		new(Stats), new(Progress), new(Badges), new(KV), new(Table), new(Chart), new(Steps),
		new(Countdown), new(Levels), new(Avatars), new(Image), new(Gallery),
		new(Button), new(Buttons), new(Links), new(Field), new(Select),
		new(Checkbox), new(Switch), new(Slider), new(Checklist), new(Notes), new(Timer),
		new(List), new(Kanban), new(Tabs), new(Accordion), new(Grid), new(Frame), new(View),
	}
}

// Heading is the title of a section.
type Heading struct {
	Text  string `json:"text" morph:"required,max=240"`
	Level string `json:"level" morph:"is=s|m|l,default=m"`
	Caps  bool   `json:"caps"`
	Hint  string `json:"hint" morph:"max=240"`
	Icon  string `json:"icon" morph:"max=200"`
	Tone  string `json:"tone" morph:"as=tone,holes"`
}

// Text is a paragraph of plain text.
type Text struct {
	Text string `json:"text" morph:"required,max=2000"`
	Size string `json:"size" morph:"is=s|m|l,default=m"`
	Mono bool   `json:"mono"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// Markdown is text that is drawn as the chat draws it.
type Markdown struct {
	Text string `json:"text" morph:"required,max=8000"`
}

// Code is text in a box, in a fixed-width font.
type Code struct {
	Text  string `json:"text" morph:"required,max=8000,or=code"`
	Label string `json:"label" morph:"max=120"`
	Lang  string `json:"lang" morph:"max=40,or=language"`
}

// Callout is a colored box.
type Callout struct {
	Title string `json:"title" morph:"max=240"`
	Text  string `json:"text" morph:"max=2000"`
	Icon  string `json:"icon" morph:"max=200"`
	Tone  string `json:"tone" morph:"as=tone,holes"`
}

// Divider is a line.
type Divider struct {
	Label string `json:"label" morph:"max=120"`
}

// Stats shows numbers.
type Stats struct {
	Variant string `json:"variant" morph:"is=tiles|hero|inline,default=tiles"`
	Items   []Stat `json:"items" morph:"max=12"`
}

// Stat is a number with its label.
type Stat struct {
	Label string `json:"label" morph:"max=120"`
	Value string `json:"value" morph:"required,max=400"`
	Hint  string `json:"hint" morph:"max=240"`
	Icon  string `json:"icon" morph:"max=200"`
	Tone  string `json:"tone" morph:"as=tone,holes"`
}

// Progress is a bar.
type Progress struct {
	Label string `json:"label" morph:"max=120"`
	// Value is from 0 to max.
	Value string `json:"value" morph:"required,as=number,holes"`
	// Max is by default 100, or TOTAL if the hint reads "VALUE of TOTAL" or "VALUE/TOTAL".
	Max  string `json:"max" morph:"as=number,holes,default=100"`
	Hint string `json:"hint" morph:"max=240"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// Badges is a row of chips.
type Badges struct {
	Items []Badge `json:"items" morph:"max=24"`
}

// Badge is a chip. Plain text stands for the text.
type Badge struct {
	Text string `json:"text" morph:"required,max=240,plain,or=label"`
	Icon string `json:"icon" morph:"max=200"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// KV lists labels with their values.
type KV struct {
	Items []Pair `json:"items" morph:"max=24,or=rows"`
	Boxed bool   `json:"boxed"`
	Align string `json:"align" morph:"is=left|right,default=left"`
	Mono  bool   `json:"mono"`
}

// Pair is a label with its value.
type Pair struct {
	Label string `json:"label" morph:"required,max=120,or=key"`
	Value string `json:"value" morph:"max=2000"`
	Href  string `json:"href" morph:"as=link,holes"`
	Icon  string `json:"icon" morph:"max=200"`
	Tone  string `json:"tone" morph:"as=tone,holes"`
	Tag   string `json:"tag" morph:"max=400"`
	Mono  bool   `json:"mono"`
}

// Table is a small table. Each row has a value for every column.
type Table struct {
	Columns []string   `json:"columns" morph:"required,max=5"`
	Rows    [][]string `json:"rows" morph:"max=12"`
}

// Chart draws points as bars or as a line.
type Chart struct {
	Variant string  `json:"variant" morph:"is=bars|line,default=bars"`
	Label   string  `json:"label" morph:"max=120"`
	Points  []Point `json:"points" morph:"max=64"`
	// Max is the top of the scale. The default is the largest value.
	Max  string `json:"max" morph:"as=number,holes"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// Point is a point of a chart. A plain number stands for the value.
type Point struct {
	Label string `json:"label" morph:"max=120"`
	Value string `json:"value" morph:"required,as=number,holes,plain"`
}

// Steps draws a pipeline.
type Steps struct {
	Items []Step `json:"items" morph:"max=12"`
}

// Step is a stage of a pipeline.
type Step struct {
	Label string `json:"label" morph:"required,max=120,plain"`
	Hint  string `json:"hint" morph:"max=240"`
	Icon  string `json:"icon" morph:"max=200"`
	State string `json:"state" morph:"is=done|active|todo|error,holes,default=todo"`
}

// Countdown counts down to a date.
type Countdown struct {
	Label string `json:"label" morph:"max=120"`
	// Until is an ISO date, with or without a time.
	Until string `json:"until" morph:"required,as=date,holes"`
	// Done is shown once the time has passed.
	Done string `json:"done" morph:"max=240"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// Levels is an equalizer strip.
type Levels struct {
	Label string `json:"label" morph:"max=120"`
	// Live keeps the bars moving.
	Live string `json:"live" morph:"as=flag,holes"`
	Bars int    `json:"bars" morph:"range=4:64,default=24"`
	// Values are from 0 to 100. Without them the strip is decoration.
	Values []string `json:"values" morph:"max=64,as=number,holes"`
}

// Avatars is a stack of people.
type Avatars struct {
	Size  string   `json:"size" morph:"is=s|m|l,default=m"`
	Items []Avatar `json:"items" morph:"max=12"`
}

// Avatar is a person. Plain text stands for the name.
type Avatar struct {
	Name  string `json:"name" morph:"required,max=120,plain"`
	Image string `json:"image" morph:"as=image,holes"`
	Hint  string `json:"hint" morph:"max=240"`
	Href  string `json:"href" morph:"as=link,holes"`
}

// Image is one picture.
type Image struct {
	Src    string `json:"src" morph:"required,as=image,holes"`
	Alt    string `json:"alt" morph:"max=240"`
	Href   string `json:"href" morph:"as=link,holes"`
	Height int    `json:"height" morph:"range=16:2000"`
}

// Gallery is a wall of pictures: its own, then one for each row of a pulse.
type Gallery struct {
	Items []Picture `json:"items" morph:"max=48"`
	// From is the id of a pulse whose rows have an image.
	From  string `json:"from" morph:"strict,as=pulse"`
	Limit int    `json:"limit" morph:"range=1:400"`
}

// Picture is a tile of a gallery. Plain text stands for the src.
type Picture struct {
	Src   string `json:"src" morph:"required,as=image,holes,plain,or=image"`
	Label string `json:"label" morph:"max=240,or=alt|text"`
	Effects
}

// Button is one button.
type Button struct {
	Action
	Width string `json:"width" morph:"is=auto|full,default=auto"`
}

// Buttons is a row of buttons.
type Buttons struct {
	Items []Action `json:"items" morph:"required,max=6"`
	Align string   `json:"align" morph:"is=start|end|stretch,default=start"`
}

// Links is a set of shortcut tiles.
type Links struct {
	Items []Action `json:"items" morph:"required,max=12"`
}

// Field takes a line of text. Enter stores it under key, and then carries out the effects, in which {{value}} is the text.
type Field struct {
	Label       string `json:"label" morph:"max=120"`
	Placeholder string `json:"placeholder" morph:"max=240"`
	// Button is the label of a button that does what Enter does.
	Button string `json:"button" morph:"max=60"`
	// Key is the key of the state that holds the text.
	Key       string `json:"key" morph:"as=key,or=store|bind"`
	Multiline bool   `json:"multiline"`
	Effects
}

// Select is a dropdown. Choosing an option stores its value under key, and then carries out its effects.
type Select struct {
	Label       string   `json:"label" morph:"max=120"`
	Placeholder string   `json:"placeholder" morph:"max=240"`
	Key         string   `json:"key" morph:"as=key,or=store|bind"`
	Options     []Option `json:"options" morph:"required,max=48"`
}

// Option is a choice of a dropdown. Plain text stands for the label.
type Option struct {
	Label string `json:"label" morph:"required,max=120,plain"`
	// Value is what is stored. The default is the label.
	Value string `json:"value" morph:"max=400"`
	Effects
}

// Checkbox is a box that is tied to a boolean of the state.
type Checkbox struct {
	Label string `json:"label" morph:"max=240"`
	Key   string `json:"key" morph:"required,as=key,or=bind"`
	Hint  string `json:"hint" morph:"max=240"`
}

// Switch is a toggle that is tied to a boolean of the state.
type Switch struct {
	Label string `json:"label" morph:"max=240"`
	Key   string `json:"key" morph:"required,as=key,or=bind"`
	Hint  string `json:"hint" morph:"max=240"`
}

// Slider is tied to a number of the state.
type Slider struct {
	Label string  `json:"label" morph:"max=120"`
	Key   string  `json:"key" morph:"required,as=key,or=bind"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max" morph:"default=100"`
	Step  float64 `json:"step" morph:"default=1"`
	Unit  string  `json:"unit" morph:"max=24"`
	Hint  string  `json:"hint" morph:"max=240"`
}

// Checklist is a fixed list of checkboxes.
type Checklist struct {
	Label string     `json:"label" morph:"max=120"`
	Items []Checkbox `json:"items" morph:"required,max=24"`
}

// Notes is the user's own list, kept in the state: add, rename, tick off, reorder and delete.
type Notes struct {
	Label       string `json:"label" morph:"max=120"`
	Key         string `json:"key" morph:"as=key,default=notes,or=bind"`
	Placeholder string `json:"placeholder" morph:"max=240"`
	// Empty is shown while there are no notes.
	Empty string `json:"empty" morph:"max=240"`
}

// Timer counts down, and raises timer.done at zero.
type Timer struct {
	Label string `json:"label" morph:"max=120"`
	// Key names the timer, for a trigger's match.
	Key string `json:"key" morph:"as=key,default=timer,or=id"`
	// Seconds is the timer's length. It may be written as minutes.
	Seconds int `json:"seconds" morph:"range=1:86400,default=1500"`
	// Done is shown at zero.
	Done string `json:"done" morph:"max=240"`
	Tone string `json:"tone" morph:"as=tone,holes"`
}

// List shows rows: its own, then those of a pulse.
type List struct {
	Label string `json:"label" morph:"max=120"`
	Items []Row  `json:"items" morph:"max=400"`
	// From is the id of a pulse.
	From string `json:"from" morph:"strict,as=pulse"`
	// Where keeps the rows whose facts equal these templates.
	Where map[string]string `json:"where" morph:"strict,max=24"`
	// Sort names a fact to sort by. A leading - reverses it.
	Sort  string `json:"sort"`
	Limit int    `json:"limit" morph:"range=1:400"`
	// Select makes a click write state.selected and its fields.
	Select  bool `json:"select"`
	Virtual bool `json:"virtual"`
	Height  int  `json:"height" morph:"range=16:2000"`
	// Empty is shown while there are no rows.
	Empty string `json:"empty" morph:"max=240"`
}

// Kanban sorts rows into columns that cards are dragged between.
type Kanban struct {
	Label   string   `json:"label" morph:"max=120"`
	Columns []Column `json:"columns" morph:"required,max=12"`
	// Field is the row's field that decides its column.
	Field string `json:"field" morph:"default=group"`
	// Lanes are rows of cards across the columns.
	Lanes []Column `json:"lanes" morph:"max=24"`
	// LaneField is the row's field that decides its lane.
	LaneField string `json:"laneField" morph:"default=lane"`
	// From is the id of a pulse. With neither it nor items, the cards are the rows of the board.
	From   string `json:"from" morph:"strict,as=pulse"`
	Items  []Row  `json:"items" morph:"max=400"`
	OnMove *Move  `json:"onMove"`
}

// Column is a column or lane of a kanban. Plain text stands for the id.
type Column struct {
	// ID is the value of the row's field. The default is the label.
	ID string `json:"id" morph:"max=120,plain,or=value"`
	// Label is the title. The default is the id.
	Label string `json:"label" morph:"max=120,or=title"`
	Hint  string `json:"hint" morph:"max=240"`
	Icon  string `json:"icon" morph:"max=200"`
	Tone  string `json:"tone" morph:"as=tone,holes"`
}

// Move is what dropping a card in another column does. {{column}} is that column's id.
type Move struct {
	Write *Write `json:"write" morph:"strict"`
	// RunOn lists the ids of the columns in which a drop starts the run. It may be written on the kanban or the run. The default is every column.
	RunOn []string `json:"runOn" morph:"strict"`
	Effects
}

// Write puts the column's id into the frontmatter of the card's file.
type Write struct {
	// Field is the key in the frontmatter.
	Field string `json:"field" morph:"required,as=key"`
	// PathField is the row's fact that holds the file's path.
	PathField string `json:"pathField" morph:"default=path"`
}

// Tabs shows one of several pages. They hold no tabs, accordion, grid or kanban.
type Tabs struct {
	Tabs []Tab `json:"tabs" morph:"required,max=6"`
}

// Tab is a page of a tabs block.
type Tab struct {
	Label  string `json:"label" morph:"required,max=120"`
	Icon   string `json:"icon" morph:"max=200"`
	Blocks Blocks `json:"blocks" morph:"max=12"`
}

// Accordion lists sections that fold. They hold no tabs, accordion, grid or kanban.
type Accordion struct {
	Items []Section `json:"items" morph:"required,max=8"`
}

// Section is a part of an accordion.
type Section struct {
	Title string `json:"title" morph:"required,max=120"`
	Hint  string `json:"hint" morph:"max=240"`
	Icon  string `json:"icon" morph:"max=200"`
	// Open unfolds the section at first. If no section says, the first is open.
	Open   bool   `json:"open"`
	Blocks Blocks `json:"blocks" morph:"max=8"`
}

// Grid lays blocks out in columns. It holds no other grid.
type Grid struct {
	Columns GridColumns `json:"columns" morph:"default=2"`
	// Min is the least width of an automatic column, in pixels.
	Min   int    `json:"min" morph:"range=80:1200,default=220"`
	Gap   string `json:"gap" morph:"is=s|m|l,default=m"`
	Items []Area `json:"items" morph:"required,max=24"`
}

// GridColumns is from 1 to 6, or auto for as many as fit.
type GridColumns int

// autoColumns is as many columns as fit.
const autoColumns GridColumns = 0

// Area is an item of a grid.
type Area struct {
	Span   int    `json:"span" morph:"range=1:6,default=1"`
	Label  string `json:"label" morph:"max=120"`
	Blocks Blocks `json:"blocks" morph:"max=12"`
}

// Frame shows a page or an MCP App in a sandbox.
type Frame struct {
	// Src is https://, or ui://SERVER/APP.
	Src    string `json:"src" morph:"required,as=frame"`
	Title  string `json:"title" morph:"max=120"`
	Height int    `json:"height" morph:"range=16:2000"`
}

// View is the morph's own code, which runs in a sandbox once the user has approved it.
type View struct {
	// Module is a JavaScript module without imports. It is no template, and reads vars from cell.vars.
	Module string `json:"module" morph:"required,bytes=65536"`
	CSS    string `json:"css" morph:"strict,bytes=16384"`
	// Libs lists further libraries. A module that mentions three gets it anyway.
	Libs   []string `json:"libs" morph:"is=three|anime"`
	Title  string   `json:"title" morph:"max=120"`
	Height int      `json:"height" morph:"range=16:2000"`
}
