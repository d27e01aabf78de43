package studio

import (
	"crypto/rand"
	"net"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2/maybe"
)

// A handover lets the pages of one start go on with the next, if that takes the
// same port. Anyone may hold the port in between, so a page keeps the pass to
// itself until it is shown the sign. See ui/handover.js.
type handover struct {
	Port string `json:"port"`
	// Sign is shown to all by the next start, and by no other.
	Sign string `json:"sign"`
	// Pass does for that start's token.
	Pass string `json:"pass"`
}

func newHandover(address net.Addr) handover {
	_, port, _ := net.SplitHostPort(address.String()) // it is TCP
	return handover{Port: port, Sign: rand.Text(), Pass: rand.Text()}
}

// KeepHandoverIn names the file by which pages that are left open get from one
// start to the next. It must come before Listen, and no clone may be able to bring the file.
func (s *Server) KeepHandoverIn(file string) { s.handoverFile = file }

// readHandover returns none unless the file is sound.
func readHandover(file string) (last handover) {
	text, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(text, &last) != nil {
		return handover{}
	}
	return last
}

// takeOver honours the last start's handover only once it has replaced that, so no sign is shown by two starts.
func (g *guard) takeOver(file string, last handover) {
	text, _ := json.Marshal(g.next) // it holds only texts
	if os.MkdirAll(filepath.Dir(file), 0o700) == nil && maybe.WriteFile(file, text, 0o600) == nil && last.Port == g.next.Port {
		g.last = last
	}
}
