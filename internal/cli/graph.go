package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
)

var graphFormats = map[string]func(*view.Graph) (string, error){
	"text":    func(g *view.Graph) (string, error) { return g.Text(false), nil },
	"mermaid": func(g *view.Graph) (string, error) { return g.Mermaid(), nil },
	"dot":     func(g *view.Graph) (string, error) { return g.DOT(), nil },
	"svg":     diagram.SVG,
}

func (a *app) graphCommand() *cobra.Command {
	var s inspectFlags
	var format string
	formats := slices.Sorted(maps.Keys(graphFormats))
	cmd := &cobra.Command{
		Use:               "graph MANIFEST|RUN",
		Short:             "Draw a manifest or a run as text, SVG, Mermaid or DOT",
		Long:              "Draw a manifest, or a run with what became of each cell and edge.\n\n" + runHelp,
		Example:           "  morphogen graph last --format svg > run.svg",
		Args:              operands(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			draw := graphFormats[format]
			if draw == nil {
				return fmt.Errorf("there is no format %q; %s", format, document.Suggest(format, formats))
			}
			graph, err := a.graphOf(cmd.Context(), args[0], s)
			if err != nil {
				return err
			}
			if a.json {
				return report(a.stdout, graph)
			}
			drawing, err := draw(graph)
			a.stdout.text(drawing)
			return err
		},
	}
	s.addFlags(cmd)
	cmd.Flags().StringVarP(&format, "format", "f", "text", "text, svg, mermaid or dot")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

func (a *app) graphOf(ctx context.Context, name string, s inspectFlags) (*view.Graph, error) {
	r, err := a.findReceipt(ctx, name)
	if err != nil && isFile(name) && !errors.Is(err, receipt.ErrUnsupported) {
		o, err := a.inspect(ctx, name, s)
		if err != nil {
			return nil, err
		}
		return view.GraphOf(o), nil
	} else if err != nil {
		return nil, err
	}
	run := view.Replay(r, view.NoneInFull)
	if run.Unverified != nil {
		a.stderr.line("cannot draw a run that does not replay: %v", run.Unverified)
		return nil, exitFailed
	}
	return run.Graph(), nil
}
