package temporal

import (
	"context"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A journal is all that has happened in a run. Each workflow that continued as
// new has left a page of it in the blob store, so none is written twice.
type journal struct {
	Pages []page  `json:"pages,omitzero"`
	Tail  entries `json:"tail,omitzero"`
	// Skip is how many entries at the start of the first page the reader has already.
	Skip int `json:"skip,omitzero"`
}

type page struct {
	Digest  value.Digest `json:"digest"`
	Entries int          `json:"entries"`
}

// since leaves out the first n entries.
func (j journal) since(n int) journal {
	for len(j.Pages) > 0 && j.Pages[0].Entries <= n {
		j.Pages, n = j.Pages[1:], n-j.Pages[0].Entries
	}
	if len(j.Pages) > 0 {
		j.Skip = n
	} else {
		j.Tail = j.Tail[min(n, len(j.Tail)):]
	}
	return j
}

func (j journal) read(ctx context.Context, s *blobStore) ([]receipt.Effect, error) {
	var all []receipt.Effect
	for _, p := range j.Pages {
		text, err := s.part(ctx, p.Digest)
		if err != nil {
			return nil, err
		}
		more, err := receipt.ParseEffects(text)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return slices.Concat(all[min(j.Skip, len(all)):], j.Tail), nil
}
