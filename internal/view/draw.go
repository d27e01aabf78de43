package view

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/receipt"
)

// Text draws the graph as an outline: each cell, and under it what feeds it.
// withPorts also lists every port with its type.
func (g *Graph) Text(withPorts bool) string {
	var b strings.Builder
	g.writeText(&b, "", withPorts)
	return b.String()
}

func (g *Graph) writeText(b *strings.Builder, margin string, withPorts bool) {
	for _, node := range g.Nodes {
		fmt.Fprintf(b, "%s%s\n", margin, strings.Join(node.caption(), "  "))
		if withPorts {
			for _, port := range node.Inputs {
				fmt.Fprintf(b, "%s  in  %s: %s\n", margin, port.Name, port.Type)
			}
			for _, port := range node.Outputs {
				fmt.Fprintf(b, "%s  out %s: %s\n", margin, port.Name, port.Type)
			}
		}
		for _, edge := range node.Edges {
			fmt.Fprintf(b, "%s  %s\n", margin, edge)
		}
		for _, inside := range node.Inside {
			if inside.Title != "" {
				fmt.Fprintf(b, "%s  | %s:\n", margin, Squeezed(inside.Title))
			}
			inside.writeText(b, margin+"  | ", withPorts)
		}
	}
}

func (n *Node) caption() []string {
	lines := []string{n.ID, strings.TrimSpace(string(n.Kind) + " " + n.Detail)}
	if n.Status != "" {
		lines = append(lines, "["+string(n.Status)+"]")
	}
	return lines
}

// String says what feeds the port, and on what condition.
func (e Edge) String() string {
	var text string
	switch {
	case e.From == "":
		return "after " + e.Cell
	case e.Cell == "":
		text = e.To + " = " + e.From
	default:
		text = e.To + " <- " + e.Cell + "." + e.From
	}
	if e.Condition != "" {
		text += "  " + e.Condition
	}
	if e.Dead {
		text += "  (nothing came)"
	}
	return text
}

func (e Edge) caption() []string {
	switch {
	case e.From == "":
		return []string{"after"}
	case e.Condition == "":
		return []string{e.From + " → " + e.To}
	}
	return []string{e.From + " → " + e.To, e.Condition}
}

// A language is a notation for drawing graphs. Its templates take names that
// we make up, and labels that it has escaped.
type language struct {
	open, close           string
	openGroup, closeGroup string // name, label
	node                  string // name, label
	fill                  string // name, colour
	edge, deadEdge        string // from, to, label
	contains              string // the node, its group, the group's first node
	label                 func(lines ...string) string
}

var mermaid = language{
	open:      "flowchart TD\n",
	openGroup: "  subgraph %s [\"%s\"]\n", closeGroup: "  end\n",
	node: "  %s[\"%s\"]\n", fill: "  style %s fill:%s,color:#000\n",
	edge: "  %[1]s -->|\"%[3]s\"| %[2]s\n", deadEdge: "  %[1]s -.->|\"%[3]s\"| %[2]s\n",
	contains: "  %[1]s --- %[2]s\n",
	label: func(lines ...string) string {
		// Mermaid reads HTML, Markdown and its own syntax inside quotes, so only
		// what is known to be harmless stays as it is.
		return escapeLines(lines, "<br>", func(c rune) string {
			if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" .,-→", c) {
				return string(c)
			}
			return fmt.Sprintf("#%d;", c)
		})
	},
}

var dot = language{
	open: "digraph {\n  compound=true\n  node [shape=box]\n", close: "}\n",
	openGroup: "  subgraph cluster_%s {\n  label=\"%s\"\n", closeGroup: "  }\n",
	node: "  %s [label=\"%s\"]\n", fill: "  %s [style=filled, fillcolor=\"%s\"]\n",
	edge: "  %s -> %s [label=\"%s\"]\n", deadEdge: "  %s -> %s [label=\"%s\", style=dashed]\n",
	contains: "  %[1]s -> %[3]s [lhead=cluster_%[2]s, arrowhead=none, style=dotted]\n",
	label: func(lines ...string) string {
		return escapeLines(lines, `\n`, func(c rune) string {
			switch c {
			case '"', '\\':
				return `\` + string(c)
			case '&':
				return "&amp;"
			}
			return string(c)
		})
	},
}

func escapeLines(lines []string, lineBreak string, escape func(rune) string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString(lineBreak)
		}
		for _, c := range line {
			if !unicode.IsPrint(c) {
				c = ' '
			}
			b.WriteString(escape(c))
		}
	}
	return b.String()
}

// Colour repeats what the caption says; it never says it alone.
var fills = map[receipt.Status]string{
	receipt.StatusCommitted: "#d3f1d8",
	receipt.StatusFailed:    "#f9d0cc",
	receipt.StatusWaiting:   "#fdeeb8",
	receipt.StatusSkipped:   "#eeeeee",
	receipt.StatusCancelled: "#eeeeee",
}

// Mermaid draws the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() string { return mermaid.draw(g) }

// DOT draws the graph for Graphviz.
func (g *Graph) DOT() string { return dot.draw(g) }

func (l *language) draw(g *Graph) string {
	var b strings.Builder
	b.WriteString(l.open)
	l.write(&b, g, "n")
	b.WriteString(l.close)
	return b.String()
}

func (l *language) write(b *strings.Builder, g *Graph, scope string) {
	name := func(i int) string { return fmt.Sprintf("%s_%d", scope, i) }
	for i, node := range g.Nodes {
		fmt.Fprintf(b, l.node, name(i), l.label(node.caption()...))
		if fill := fills[node.Status]; fill != "" {
			fmt.Fprintf(b, l.fill, name(i), fill)
		}
		for _, edge := range node.Edges {
			template := l.edge
			if edge.Dead {
				template = l.deadEdge
			}
			if edge.Cell != "" {
				fmt.Fprintf(b, template, name(edge.Producer), name(i), l.label(edge.caption()...))
			}
		}
		for j, inside := range node.Inside {
			if len(inside.Nodes) == 0 {
				continue
			}
			group := fmt.Sprintf("%sg%d", name(i), j)
			fmt.Fprintf(b, l.openGroup, group, l.label(inside.Title+" "))
			l.write(b, inside, group)
			b.WriteString(l.closeGroup)
			fmt.Fprintf(b, l.contains, name(i), group, group+"_0")
		}
	}
}
