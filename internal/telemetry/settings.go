package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/propagation"
)

// Enabled reports whether the standard OTEL_* variables ask for traces.
func Enabled() bool {
	exporter := setting("OTEL_TRACES_EXPORTER")
	if setting("OTEL_SDK_DISABLED") == "true" || exporter == "none" {
		return false
	}
	return exporter != "" || otlpSetting("ENDPOINT") != ""
}

// checkSettings refuses what the exporter would quietly take for OTLP over HTTP.
func checkSettings() error {
	exporters := cmp.Or(setting("OTEL_TRACES_EXPORTER"), "otlp")
	if !slices.Contains(strings.Split(strings.ReplaceAll(exporters, " ", ""), ","), "otlp") {
		return fmt.Errorf("traces cannot be exported to %q; set OTEL_TRACES_EXPORTER to otlp", exporters)
	}
	if protocol := otlpSetting("PROTOCOL"); !slices.Contains([]string{"", "http/protobuf", "http/json"}, protocol) {
		return fmt.Errorf("traces cannot be exported over %q; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, "+
			"and the endpoint to the collector's HTTP port (usually 4318)", protocol)
	}
	return nil
}

// withCaller joins the trace of whatever started this process, if it has one.
func withCaller(ctx context.Context) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{
		"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE"),
	})
}

func otlpSetting(name string) string {
	return cmp.Or(setting("OTEL_EXPORTER_OTLP_TRACES_"+name), setting("OTEL_EXPORTER_OTLP_"+name))
}

func setting(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }
