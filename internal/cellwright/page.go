package cellwright

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/scheduler"
)

// fetchPage goes where a pulse may, and sends no credential.
func (w *Cellwright) fetchPage(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	const mostCharacters = 24_000
	if source := (feed.Source{URL: r.Data.Get("url").TextOrEmpty()}); source.IsEngine() {
		reading := w.client.Read(ctx, feed.Permit{}, source)
		if reading.Status != feed.OK {
			return scheduler.Answer{}, errors.New(reading.Error)
		}
		return textAnswer(agentlayer.Quote("feed", agentlayer.Cut(reading.Body.String(), mostCharacters), "url", source.URL)), nil
	}
	listing, err := w.catalog.List()
	if err != nil {
		return scheduler.Answer{}, err
	}
	if !listing.Trusted {
		return scheduler.Answer{}, errors.New("nothing is fetched until the user trusts this project, in Cells & Morphs")
	}
	from, err := address.Check(r.Data.Get("url").TextOrEmpty())
	if err != nil {
		return scheduler.Answer{}, err
	}
	response, err := w.client.Call(ctx, feed.Permit{Trusted: true}, feed.Request{Method: "GET", URL: from.String()})
	if err != nil {
		return scheduler.Answer{}, err
	}
	text, isText := response.Body.Text()
	if !isText {
		text = response.Body.String()
	} else if start := strings.ToLower(text[:min(len(text), 1024)]); strings.Contains(start, "<html") || strings.Contains(start, "<!doctype html") {
		text = proseOf(text)
	}
	return textAnswer(agentlayer.Quote("page", agentlayer.Cut(text, mostCharacters), "host", from.Host)), nil
}

// proseOf returns what a reader sees of a page.
func proseOf(page string) string {
	var prose strings.Builder
	blocks := strings.Fields("p div br li tr pre h1 h2 h3 h4 dt dd title")
	tokens, unseen := html.NewTokenizer(strings.NewReader(page)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		switch token := tokens.Token(); {
		case kind == html.TextToken && !unseen:
			prose.WriteString(token.Data)
		case token.Data == "script" || token.Data == "style":
			unseen = kind == html.StartTagToken
		case kind != html.TextToken && slices.Contains(blocks, token.Data):
			prose.WriteByte('\n')
		case token.Data == "td" || token.Data == "th":
			prose.WriteByte(' ')
		}
	}
	var lines []string
	for line := range strings.Lines(prose.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
