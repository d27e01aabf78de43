package telemetry

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0" // the last version that has the GenAI conventions
	"go.opentelemetry.io/otel/trace"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A span holds names, counts and codes. It never holds a value or a failure's
// message, which may quote one.
type span struct {
	name       string
	kind       trace.SpanKind
	start, end time.Time
	attributes []attribute.KeyValue
	errorType  string
}

// A call is the span of an effect, with the path of the cell that asked for it.
type call struct {
	span
	path string
}

func (s *span) add(attributes ...attribute.KeyValue) {
	for _, a := range attributes {
		if a.Value.Type() != attribute.STRING || a.Value.AsString() != "" {
			s.attributes = append(s.attributes, a)
		}
	}
}

// operation starts a span as the GenAI conventions name it.
func operation(name, subject attribute.KeyValue) span {
	s := span{name: strings.TrimSpace(name.Value.AsString() + " " + subject.Value.AsString())}
	s.add(name, subject)
	return s
}

func (t *timeline) runSpan(r *receipt.Receipt) span {
	s := operation(semconv.GenAIOperationNameInvokeWorkflow, semconv.GenAIWorkflowName(t.title))
	s.start, s.end = t.start, t.end
	s.add(
		attribute.String("morphogen.receipt.digest", r.Digest.String()),
		attribute.String("morphogen.manifest.digest", r.ManifestDigest.String()),
		attribute.String("morphogen.outcome", string(r.Outcome)))
	if r.Failure != nil {
		s.errorType = string(r.Failure.Code)
	}
	return s
}

func (t *timeline) cellSpan(run *cellRun, r *receipt.Receipt) span {
	s := span{name: run.cell.ID}
	if run.cell.Kind == organism.KindAgent {
		s = operation(semconv.GenAIOperationNameInvokeAgent, semconv.GenAIAgentName(run.cell.ID))
	}
	s.start, s.end = run.start, cmp.Or(run.end, t.end)
	status := receipt.Status("discarded") // it ran, but lies past the point where a budget cut the run
	if record := r.Cell(run.path); record != nil {
		status = record.Status
		if failure := record.Failure(); failure != nil {
			s.errorType = string(failure.Code)
		}
	}
	s.add(
		attribute.String("morphogen.cell.path", run.path),
		attribute.String("morphogen.cell.kind", string(run.cell.Kind)),
		attribute.String("morphogen.cell.status", string(status)))
	return s
}

func callSpan(r *scheduler.Request, answer scheduler.Answer) (s span) {
	if r.Kind == receipt.KindTool {
		s = operation(semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName(r.Tool.Name))
	} else {
		s = modelSpan(r, answer)
	}
	s.add(attribute.Int("morphogen.turn", r.Turn), attribute.Int("morphogen.attempt", r.Attempt))
	return s
}

func modelSpan(r *scheduler.Request, answer scheduler.Answer) span {
	provider, model, named := strings.Cut(answer.Executor, "/")
	if !named {
		provider = ""
	}
	s := operation(semconv.GenAIOperationNameChat, semconv.GenAIRequestModel(model))
	s.kind = trace.SpanKindClient
	s.add(semconv.GenAIProviderNameKey.String(provider), attribute.String("morphogen.executor", answer.Executor))
	if r.MaxOutputTokens > 0 {
		s.add(semconv.GenAIRequestMaxTokensKey.Int64(r.MaxOutputTokens))
	}
	usage := cmp.Or(answer.Usage, &scheduler.Usage{Unknown: true})
	s.add(semconv.GenAIResponseModel(usage.Model))
	if !usage.Unknown {
		s.add(
			semconv.GenAIUsageInputTokensKey.Int64(usage.TokensIn),
			semconv.GenAIUsageOutputTokensKey.Int64(usage.TokensOut),
			semconv.GenAIUsageCacheReadInputTokensKey.Int64(usage.CacheRead),
			semconv.GenAIUsageCacheCreationInputTokensKey.Int64(usage.CacheWrite))
	}
	return s
}

func errorType(ctx context.Context, answer scheduler.Answer, err error) string {
	failure, _ := errors.AsType[*organism.Failure](err)
	switch failure = cmp.Or(failure, answer.Error); {
	case err == nil && failure == nil:
		return ""
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "timeout"
	case ctx.Err() != nil:
		return "cancelled"
	case failure != nil:
		return string(failure.Code)
	}
	return semconv.ErrorTypeOther.Value.AsString()
}
