package temporal

import (
	"context"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

const (
	// maxInline times remote.MaxConcurrency stays under the 4 MB that one step of a workflow may send.
	maxInline    = 8 << 10
	blobEncoding = "binary/morphogen-blob"
	blobTimeout  = time.Minute
	// wrapping is how many levels of JSON we may put around a value.
	wrapping = 32
)

// codec moves large payloads to the blob store, and leaves their digests in the history.
type codec struct{ blobStore *blobStore }

func (c codec) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return convert(payloads, func(ctx context.Context, p *commonpb.Payload) (*commonpb.Payload, error) {
		if len(p.GetData()) <= maxInline {
			return p, nil
		}
		whole, err := proto.MarshalOptions{Deterministic: true}.Marshal(p)
		if err != nil {
			return nil, err
		}
		digest, err := c.blobStore.put(ctx, runParts, whole)
		return &commonpb.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(blobEncoding)}, Data: digest.Append(nil)}, err
	})
}

func (c codec) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return convert(payloads, func(ctx context.Context, p *commonpb.Payload) (*commonpb.Payload, error) {
		if string(p.GetMetadata()[converter.MetadataEncoding]) != blobEncoding {
			return p, nil
		}
		var digest value.Digest
		if err := digest.UnmarshalText(p.GetData()); err != nil {
			return nil, err
		}
		whole, err := c.blobStore.part(ctx, digest)
		if err != nil {
			return nil, temporal.NewApplicationError(err.Error(), errUnfit) // an activity has then not begun
		}
		original := new(commonpb.Payload)
		return original, proto.Unmarshal(whole, original)
	})
}

func convert(payloads []*commonpb.Payload, one func(context.Context, *commonpb.Payload) (*commonpb.Payload, error)) (converted []*commonpb.Payload, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), blobTimeout) // a codec is given none
	defer cancel()
	converted = make([]*commonpb.Payload, len(payloads))
	for i, p := range payloads {
		if converted[i], err = one(ctx, p); err != nil {
			return payloads, err
		}
	}
	return converted, nil
}

// A doc is a value in a payload, where it may hold others that are as deep as a value may be.
type doc struct{ value.Value }

func (d *doc) UnmarshalJSON(text []byte) (err error) {
	d.Value, err = value.ParseWrapped(text, wrapping)
	return err
}

// entries are those of a journal, in a payload.
type entries []receipt.Effect

func (e entries) MarshalJSON() ([]byte, error) { return receipt.EncodeEffects(e), nil }

func (e *entries) UnmarshalJSON(text []byte) (err error) {
	*e, err = receipt.ParseEffects(text)
	return err
}
