package outside

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/coder/acp-go-sdk"
)

// An updateFilter reads an agent's output for the SDK, and hands the updates in
// it to the client itself. The SDK would queue them, and hang up on an agent
// that gets 1,024 ahead, as one can that sends an update for each token.
type updateFilter struct {
	client *acpClient
	lines  *bufio.Scanner
	unread []byte
}

func filterUpdates(output io.Reader, client *acpClient) io.Reader {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxLineBytes)
	return &updateFilter{client: client, lines: lines}
}

func (f *updateFilter) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		if !f.lines.Scan() {
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		var message struct {
			Method string
			Params json.RawMessage
		}
		var update acp.SessionNotification
		if json.Unmarshal(f.lines.Bytes(), &message) != nil || message.Method != acp.ClientMethodSessionUpdate {
			f.unread = append(append(f.unread, f.lines.Bytes()...), '\n')
		} else if json.Unmarshal(message.Params, &update) == nil {
			_ = f.client.SessionUpdate(context.Background(), update) // it never fails
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
