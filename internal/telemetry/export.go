package telemetry

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/morphogen-go/morphogen/receipt"
)

// patience is how long a collector has to take one batch, retries included.
const patience = 3 * time.Second

func export(ctx context.Context, t *timeline, r *receipt.Receipt) error {
	if r == nil {
		return nil
	}
	otlp, err := otlptracehttp.New(ctx, otlptracehttp.WithRetry(otlptracehttp.RetryConfig{
		Enabled: true, InitialInterval: patience / 20, MaxInterval: patience / 4, MaxElapsedTime: patience,
	}))
	if err != nil {
		return fmt.Errorf("exporting the trace: %w", err)
	}
	exporter := &impatientExporter{SpanExporter: otlp}
	// A malformed variable leaves the rest of the resource good, and the SDK logs it.
	service, _ := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName("morphogen")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(exporter, sdktrace.WithBlocking()))
	t.emit(ctx, provider.Tracer("github.com/morphogen-go/morphogen", trace.WithSchemaURL(semconv.SchemaURL)), r)
	if err := provider.Shutdown(ctx); exporter.err == nil {
		return err
	}
	return fmt.Errorf("%d of %d spans were not exported: %w", exporter.lost, exporter.total, exporter.err)
}

func (t *timeline) emit(ctx context.Context, tracer trace.Tracer, r *receipt.Receipt) {
	byPath := map[string]trace.SpanContext{"": t.runSpan(r).emit(ctx, tracer)}
	within := func(path string) context.Context {
		for { // an item or round, as in map/i7/score, is a step of the path but no cell
			if parent, found := byPath[path]; found {
				return trace.ContextWithSpanContext(ctx, parent)
			}
			path = path[:max(0, strings.LastIndexByte(path, '/'))]
		}
	}
	for _, run := range t.cells {
		byPath[run.path] = t.cellSpan(run, r).emit(within(run.path), tracer)
	}
	for _, c := range t.calls {
		c.emit(within(c.path), tracer)
	}
}

func (s span) emit(parent context.Context, tracer trace.Tracer) trace.SpanContext {
	_, emitted := tracer.Start(parent, s.name, trace.WithSpanKind(s.kind), trace.WithTimestamp(s.start), trace.WithAttributes(s.attributes...))
	if s.errorType != "" {
		emitted.SetAttributes(semconv.ErrorTypeKey.String(s.errorType))
		emitted.SetStatus(codes.Error, s.errorType)
	}
	emitted.End(trace.WithTimestamp(s.end))
	return emitted.SpanContext()
}

// An impatientExporter gives up at the first batch that fails, so that a
// collector that is away costs one wait, however many batches there are.
type impatientExporter struct {
	sdktrace.SpanExporter
	total, lost int
	err         error
}

// ExportSpans keeps its error, which the SDK would only log.
func (e *impatientExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if e.total += len(spans); e.err == nil {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		e.err = e.SpanExporter.ExportSpans(ctx, spans)
	}
	if e.err != nil {
		e.lost += len(spans)
	}
	return nil
}
