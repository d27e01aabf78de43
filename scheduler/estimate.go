package scheduler

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism"
)

// No tokeniser is at hand, and each provider has its own. But none makes more
// than one token of a byte, which is about four times what prose takes.
const (
	framingTokens  = 64    // for the roles and instructions around a request
	leastTokensOut = 16    // an answer that may be no longer is not worth asking for
	imageTokens    = 5_000 // providers scale an image down to about this, or less
	// A provider sends a document as both text and pictures of its pages.
	documentTokens, documentBytesPerToken = 10_000, 8
)

// LeastUsage returns what a budget must be able to bear for a model's request
// to go out: a bound on its input, and room for a short answer. It depends on
// nothing but the request, so a verifier can tell that a refusal had its cause.
func (r *Request) LeastUsage() Usage {
	in := int64(framingTokens)
	for _, key := range []string{"context", "feedback", "output", "prompt", "system"} {
		in += int64(r.Body.Get(key).Size())
	}
	in += int64(r.Cell.Model.Fixed.Tools.Size())
	for _, reply := range r.Replies {
		in += int64(reply.Size())
	}
	in += fileTokens(r.Files)
	for _, files := range r.LoggedFiles {
		in += fileTokens(files)
	}
	out := int64(leastTokensOut)
	if limit := r.Cell.Model.Params.MaxOutputTokens; limit > 0 {
		out = min(out, limit)
	}
	return Usage{TokensIn: in, TokensOut: out}
}

func fileTokens(files []organism.FileRef) (tokens int64) {
	for _, file := range files {
		switch {
		case strings.HasPrefix(file.MediaType, "image/"):
			tokens += imageTokens
		case file.MediaType == "application/pdf":
			tokens += documentTokens + file.Size/documentBytesPerToken
		default:
			tokens += file.Size
		}
	}
	return tokens
}

// estimate stands in for usage that is not known. The bytes of a reply bound
// its tokens, unless none came or the model may have reasoned out of sight.
func estimate(r *Request, answer Answer, mostOut int64) *Usage {
	usage := &Usage{TokensIn: r.LeastUsage().TokensIn, TokensOut: mostOut, Unknown: true}
	if answer.Usage != nil {
		usage.Model, usage.Cost = answer.Usage.Model, answer.Usage.Cost
	}
	seen := int64(max(answer.Raw.Size(), answer.Output.Size()+answer.Calls.Size()))
	if seen > 0 && answer.Error == nil && r.Cell.Model.Params.ReasoningEffort == "" {
		usage.TokensOut = min(seen, mostOut)
	}
	return usage
}
