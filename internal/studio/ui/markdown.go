package ui

import (
	"io"
	"net/url"
	"strconv"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Past these, a text is shown as it is. Some Markdown takes quadratic time to parse.
const (
	maxMarkdownBytes = 64 << 10
	maxMarkdownDepth = 32
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser()))
})

// Markdown renders anyone's Markdown. Only the elements named in this file can
// result: HTML stays text, an image becomes a link, and a link must be to the web.
func Markdown(text string) g.Node {
	if len(text) > maxMarkdownBytes {
		return h.Div(h.Class("text"), Text(text))
	}
	return h.Div(h.Class("markdown"), g.NodeFunc(func(w io.Writer) error {
		source := markdown(visible(text))
		return source.inside(markdownParser().Parse(source), 0).Render(w)
	}))
}

type markdown []byte

func (m markdown) inside(parent ast.Node, depth int) (nodes g.Group) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, m.node(child, depth+1))
	}
	return nodes
}

func (m markdown) node(n ast.Node, depth int) g.Node {
	inside := m.inside(n, depth)
	switch n := n.(type) {
	case *ast.Text:
		return g.Group{Text(n.Value.Value(m)), g.If(n.SoftLineBreak(), g.Text("\n")), g.If(n.HardLineBreak(), h.Br())}
	case *ast.CodeSpan:
		return h.Code(Text(n.Value.Value(m)))
	case *ast.RawHTML:
		return Text(n.Value.Str(m))
	case *ast.CodeBlock:
		return Code(n.Value.Str(m))
	case *ast.HTMLBlock:
		return Code(n.Value.Str(m))
	case *ast.LinkReferenceDefinition: // which would otherwise hide a line from a reviewer
		return h.P(h.Class("muted small"), Text("["+n.Label.Str(m)+"]: "+n.Destination.Str(m)+" "+n.Title.Str(m)))
	case *ast.AutoLink:
		return webLink(n.Destination.Value(m), Text(n.Label.Value(m)))
	case *ast.Link:
		return webLink(n.Destination.Value(m), inside)
	case *ast.Image:
		return webLink(n.Destination.Value(m), g.Group{g.Text("[image: "), inside, g.Text("]")})
	}
	if depth > maxMarkdownDepth {
		return inside
	}
	return container(n, inside)
}

func container(n ast.Node, inside g.Node) g.Node {
	switch n := n.(type) {
	case *ast.Paragraph:
		return h.P(inside)
	case *ast.Heading: // below the page's own
		return g.El([...]string{"h3", "h4", "h5"}[min(n.Level, 3)-1], inside)
	case *ast.Blockquote:
		return h.BlockQuote(inside)
	case *ast.List:
		if n.IsOrdered() {
			return h.Ol(g.Attr("start", strconv.Itoa(n.Start)), inside)
		}
		return h.Ul(inside)
	case *ast.ListItem:
		return h.Li(inside)
	case *ast.ThematicBreak:
		return h.Hr()
	case *ast.Emphasis:
		return h.Em(inside)
	case *ast.Strong:
		return h.Strong(inside)
	case *tables.Strikethrough:
		return h.Del(inside)
	case *tables.Table:
		return h.Table(inside)
	case *tables.TableHeader:
		return h.THead(h.Tr(inside))
	case *tables.TableRow:
		return h.Tr(inside)
	case *tables.TableCell:
		return h.Td(inside)
	}
	return inside
}

// webLink shows any other address as text, so that none leads into the studio.
func webLink(address string, label g.Node) g.Node {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return g.Group{label, Text(" (" + address + ")")}
	}
	return h.A(h.Href(u.String()), h.Title(u.String()), h.Target("_blank"), h.Rel("noopener noreferrer"), label)
}
