package engine

import (
	"cmp"

	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/morphs"
)

type libraryRow struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Model       string `json:"model,omitzero"`
}

func (r *reader) agents() (rows []libraryRow, _ error) {
	for _, agent := range library.Read(r.project(), r.config.UserFolders).Agents {
		rows = append(rows, libraryRow{agent.Name, agent.Description, agent.Model})
	}
	return rows, nil
}

func (r *reader) skills() (rows []libraryRow, _ error) {
	for _, skill := range library.Read(r.project(), r.config.UserFolders).Skills {
		rows = append(rows, libraryRow{Name: skill.Name, Description: skill.Description})
	}
	return rows, nil
}

type noteRow struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	At   string `json:"at"`
}

func (r *reader) notes() (rows []noteRow, _ error) {
	kept, err := r.config.Notes.List(r.ctx)
	for _, note := range kept {
		rows = append(rows, noteRow{note.ID, note.Text, stamp(note.At)})
	}
	return rows, err
}

type serverRow struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Error  string `json:"error"`
}

// mcpServers starts none: it tells how each fared when a turn last did.
func (r *reader) mcpServers() (rows []serverRow, err error) {
	names, trusted, err := r.config.Servers()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range names {
		row := serverRow{name, cmp.Or(r.servers[name].State, "idle"), r.servers[name].Error}
		if !trusted {
			row = serverRow{Name: name, Status: "held"}
		}
		rows = append(rows, row)
	}
	return rows, err
}

type morphRow struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Location    morphs.Location `json:"location"`
	Held        bool            `json:"held"`
}

func (r *reader) liveMorphs() (rows []morphRow, _ error) {
	for _, m := range r.morphs {
		if m.IsLive() && !m.Hidden {
			rows = append(rows, morphRow{m.ID, m.Name, m.File.Description, m.Location, m.Approval.IsHeld()})
		}
	}
	return rows, nil
}
