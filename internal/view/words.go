package view

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/morphogen-go/morphogen/organism"
)

// Inert writes as JSON escapes the characters that move a cursor, start an
// escape sequence or reverse the direction of text.
func Inert(text string) string {
	steers := func(c rune) bool {
		return unicode.IsControl(c) && c != '\n' && c != '\t' || c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var safe strings.Builder
	for _, c := range text {
		if steers(c) {
			fmt.Fprintf(&safe, `\u%04x`, c)
		} else {
			safe.WriteRune(c)
		}
	}
	return safe.String()
}

var flattener = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Flat keeps a text on one line, so that it cannot pose as a line of ours.
func Flat(text string) string { return flattener.Replace(Inert(text)) }

// Squeezed is [Flat] for prose: any run of white space becomes one space.
func Squeezed(text string) string { return Inert(strings.Join(strings.Fields(text), " ")) }

// Count returns "1 cell" or "2 cells".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Dollars shows an amount with at least two digits that count, and nothing for none.
func Dollars(amount organism.Money) string {
	if amount == 0 {
		return ""
	}
	places := 4
	for scaled := amount; scaled < organism.Dollar/1000; scaled *= 10 {
		places++
	}
	return fmt.Sprintf("$%.*f", places, float64(amount)/float64(organism.Dollar))
}

// Elapsed shows a time that is still growing: 4.2s, 3m07s or 1h05m.
func Elapsed(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Truncate(time.Second/10).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
}

// Duration shows a length of time to two or three digits.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Tokens returns "812 tokens", "12.3k tokens" or "4.5M tokens".
func Tokens(n int64) string {
	switch {
	case n < 1000:
		return Count(n, "token")
	case n < 999_950:
		return fmt.Sprintf("%.1fk tokens", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
}

// Joined lists the parts that are not empty.
func Joined(parts ...string) string {
	var line strings.Builder
	for _, part := range parts {
		if part != "" && line.Len() > 0 {
			line.WriteString(" · ")
		}
		line.WriteString(part)
	}
	return line.String()
}
