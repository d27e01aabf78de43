package workspace

import (
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/chat"
)

// modelsLast is for how long what is known of the models is shown.
const modelsLast = 2 * time.Second

// models remembers what the chat says of them. It reads the config for each
// answer, and a page asks many times for each word that streams in.
type models struct {
	chat *chat.Chat

	mu     sync.Mutex
	since  time.Time
	listed []chat.Model
	byName map[string]chat.Model
}

func (m *models) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.since = time.Time{}
}

func (m *models) refresh() {
	if time.Since(m.since) > modelsLast {
		m.since, m.listed, m.byName = time.Now(), m.chat.Models(), map[string]chat.Model{}
	}
}

func (m *models) all() []chat.Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	return m.listed
}

// of returns the one that answers in a tab.
func (m *models) of(tab chat.Tab) chat.Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	if _, known := m.byName[tab.Model]; !known {
		m.byName[tab.Model] = m.chat.Engine.Model(tab.Model)
	}
	return m.byName[tab.Model]
}
