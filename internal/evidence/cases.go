package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// enough is how many problems end the reading of cases, since one mistake is often in all.
const enough = 20

// A caseReader adds the cases of one list or file to a plan.
type caseReader struct {
	*reader
	folder string // of the files that arguments name
	judge  int    // of a case that names none
	seen   map[string]bool
}

func (r *reader) cases(n document.Node, judge int) {
	c := caseReader{r, r.folder, judge, map[string]bool{}}
	if name, isFile := n.Value.Text(); isFile {
		c.folder = filepath.Dir(r.path(name))
		c.file(n, r.path(name))
	} else if r.List(n) {
		c.list(n)
	}
	if r.err() != nil {
		return
	}
	if len(r.plan.Cases) == 0 {
		r.Add(n.Problem("there is no case"))
		return
	}
	for _, split := range []Split{Train, Validation, Holdout} {
		if r.plan.Kind != Bench && !slices.ContainsFunc(r.plan.Cases, func(c Case) bool { return c.Split == split }) {
			r.Add(n.Problem("no case has the split %s", split).WithHint("a foundry needs one of each: train, validation and holdout"))
		}
	}
}

func (c *caseReader) isDone() bool { return len(c.Problems) > enough || len(c.plan.Cases) > maxCases }

func (c *caseReader) list(list document.Node) {
	for _, n := range list.Items() {
		if !c.isDone() {
			c.add(n)
		}
	}
}

func (c *caseReader) file(named document.Node, path string) {
	c.host.Reads(path)
	text, err := document.ReadFile(path, document.MaxSize)
	if err != nil {
		c.Add(named.Problem("%v", err))
		return
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl", ".ndjson":
		c.lines(path, text)
	case ".csv", ".tsv":
		if err := c.table(path, string(text)); err != nil {
			c.faults = append(c.faults, fmt.Errorf("%s: %w", path, err))
		}
	case ".json", ".yaml", ".yml":
		if doc, err := document.Parse(path, text); err != nil {
			c.faults = append(c.faults, err)
		} else if c.List(doc.Root()) {
			c.list(doc.Root())
		}
	default:
		c.Add(named.Problem("the name does not say what kind of file this is").WithHint("end it in .jsonl, .csv, .tsv, .json or .yaml"))
	}
}

func (c *caseReader) lines(path string, text []byte) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		c.Add(document.Problem{File: path, Message: "this is a list, and not a case on each line", Hint: "end the file's name in .json"})
		return
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 || c.isDone() {
			continue
		}
		c.placing(func(p *document.Problem) { p.File, p.Line = path, i+1 }, func() {
			doc, err := document.Parse("line.json", line)
			if problems, ok := errors.AsType[document.Problems](err); ok {
				c.Problems = append(c.Problems, problems...)
			} else {
				c.add(doc.Root())
			}
		})
	}
}

// placing amends the problems that read finds.
func (c *caseReader) placing(amend func(*document.Problem), read func()) {
	before := len(c.Problems)
	read()
	for i := before; i < len(c.Problems); i++ {
		amend(&c.Problems[i])
	}
}

func (c *caseReader) add(n document.Node) {
	before := len(c.Problems)
	if !c.Object(n, "id", "split", "args", "expect", "judge", "note") {
		return
	}
	one := Case{ID: c.id(n.Get("id")), Args: orEmpty(n.Get("args").Value), Expect: n.Get("expect").Value, Judge: c.judge}
	if one.ID == "" {
		one.ID = strconv.Itoa(len(c.plan.Cases) + 1)
	}
	if c.seen[one.ID] {
		c.Add(n.Get("id").Problem("another case has the id %q", one.ID))
	}
	if c.seen[one.ID] = true; len(c.plan.Cases) == maxCases {
		c.Add(n.Problem("there are more than %d cases", maxCases))
	}
	if c.plan.Kind != Bench && c.Require(n, "split") { // a bench takes a foundry's cases as they are
		one.Split = Split(c.OneOf(n.Get("split"), string(Train), string(Validation), string(Holdout)))
	}
	if own := c.reader.judge(n.Get("judge"), true); own != 0 {
		one.Judge = own
	}
	c.Object(n.Get("args"))
	if c.Object(n.Get("expect")); one.Judge == 0 {
		c.Require(n, "expect")
	}
	if len(c.Problems) == before {
		if err := c.fit(&one); err != nil {
			c.Add(blame(n, err))
		}
	}
	c.plan.Cases = append(c.plan.Cases, one)
}

// fit checks a case against every entrant. It refuses a value that none could
// give, which would be a miss for all that says nothing about any.
func (c *caseReader) fit(one *Case) (err error) {
	for _, e := range c.plan.Entrants {
		if one.Args, err = c.host.Keep(e.Organism, one.Args, c.folder); err == nil {
			err = one.fits(e.Organism)
		}
		if err != nil {
			problem := blame(document.Node{}, err)
			problem.Message = "for " + e.ID + ", " + problem.Message
			return document.Problem{Message: problem.Message, Hint: problem.Hint}
		}
	}
	if one.Judge != 0 || c.plan.Generator != nil {
		return nil
	}
	for name, expected := range one.Expect.Members() {
		if err := c.attainable(name, expected); err != nil {
			return err
		}
	}
	return nil
}

func (c *caseReader) attainable(output string, expected value.Value) (err error) {
	for _, e := range c.plan.Entrants {
		port := *outputPort(e.Organism, output)
		port.Name = output
		failure := port.Check("output", expected)
		if failure == nil {
			return nil
		}
		err = document.Problem{Message: "nothing could pass: " + failure.Message}
	}
	return err
}
