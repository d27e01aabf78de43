package chat

import (
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Args are what any of the organisms is told.
type Args struct {
	Briefing     Briefing      `json:"briefing"`
	Conversation []Exchange    `json:"conversation"`
	Message      string        `json:"message"`
	Files        []value.Value `json:"files"` // as a file port carries them
	Assignments  []Assignment  `json:"assignments"`
}

// A Briefing is what holds for a whole conversation.
type Briefing struct {
	Instructions []Instruction `json:"instructions,omitempty"`
	Skills       []Offer       `json:"skills,omitempty"`
	Checklist    []string      `json:"yourChecklist,omitempty"`
}

// An Instruction is a standing one, with its source.
type Instruction struct {
	From string `json:"from"`
	Text string `json:"text"`
}

// An Offer is a skill that the agent may load.
type Offer struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// An Exchange is an earlier turn, or the summary of many.
type Exchange struct {
	Summary string   `json:"summary,omitzero"`
	User    string   `json:"user,omitzero"`
	Steps   []string `json:"whatYouDid,omitempty"`
	Reply   string   `json:"yourReply,omitzero"`
}

// An Assignment is one worker's.
type Assignment struct {
	Task         string `json:"task"`
	Agent        string `json:"agent,omitzero"`
	Instructions string `json:"instructions,omitzero"`
}

// For returns those of the arguments that an organism takes, by cell and port.
func (a Args) For(o *organism.Organism) (value.Value, error) {
	all, err := value.From(a)
	taken := value.Object()
	for i := range o.Cells {
		if cell := &o.Cells[i]; cell.Kind == organism.KindInput {
			for _, port := range cell.Outputs {
				taken = taken.With(port.Name, all.Get(port.Name))
			}
		}
	}
	return value.Object().With("in", taken), err
}

// A Verdict is a reviewer's answer.
type Verdict struct {
	Verdict  string   `json:"verdict"` // Pass or Fail
	Reason   string   `json:"reason"`
	Findings []string `json:"findings"`
}

// The verdicts.
const (
	Pass = "PASS"
	Fail = "FAIL"
)

// A Seat says who is at work at a cell's path.
type Seat struct {
	Round    int // of a goal loop, from 1; or else 0
	Worker   int // of a team, from 1; or else 0
	Reviewer bool
}

// SeatOf reads a cell's path.
func SeatOf(path string) (seat Seat) {
	var outer string
	for step := range strings.SplitSeq(path, "/") {
		n, _ := strconv.Atoi(strings.TrimLeft(step, "ri"))
		switch {
		case outer == "goal":
			seat.Round = n + 1
		case outer == "workers":
			seat.Worker = n + 1
		case step == "reviewer":
			seat.Reviewer = true
		}
		outer = step
	}
	return seat
}
