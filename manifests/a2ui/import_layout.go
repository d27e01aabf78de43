package a2ui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
)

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
