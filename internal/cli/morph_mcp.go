package cli

import (
	"cmp"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
)

// This file has the commands through which other agents use morphs.

func (a *app) morphMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the cells tool to another agent, on standard input and output",
		Example: "  claude mcp add morphs -- morphogen morph mcp",
		Args:    operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			layer, err := a.hostsLayer(cmd.Context(), ".")
			if err != nil {
				return err
			}
			ctx, leave := interruptible(cmd.Context())
			defer leave()
			return layer.ServeMCP(ctx, version(), os.Stdin, os.Stdout)
		},
	}
}

func (a *app) morphLookupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "lookup ID NAME [PARAMETER=VALUE]...",
		Short:   "Call a morph's lookup, and print what a model would be given",
		Example: "  morphogen morph lookup sprint ticket key=PROJ-142",
		Args:    operands(2, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			params, err := readPairs(args[2:])
			if err != nil {
				return err
			}
			layer, err := a.requireLayer(cmd.Context())
			if err != nil {
				return err
			}
			result, err := layer.Lookup(cmd.Context(), args[0], args[1], params)
			if err != nil {
				return err
			}
			if a.json {
				return report(a.stdout, map[string]string{"result": result})
			}
			a.stdout.line("%s", view.Inert(result))
			return nil
		},
	}
}

func (a *app) morphShotCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:     "shot ID [WIDTHS]",
		Short:   "Take screenshots of a morph, with Chromium",
		Example: "  morphogen morph shot sprint side,tab,900\n  morphogen morph shot sprint extension:strip",
		Args:    operands(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, leave := interruptible(cmd.Context())
			defer leave()
			runtime, err := a.morphRuntime(ctx)
			if err != nil {
				return err
			}
			current, err := runtime.CatchUp(ctx, args[0])
			if err != nil {
				return err
			}
			pictures, err := a.shoot(ctx, current.Screen, append(args, "")[1])
			paths := []string{}
			for _, picture := range pictures {
				paths = append(paths, filepath.Join(folder, args[0]+"-"+picture.Name+".png"))
				err = cmp.Or(err, os.MkdirAll(folder, 0o777), writeFile(paths[len(paths)-1], picture.PNG))
			}
			if err != nil || a.json {
				return cmp.Or(err, report(a.stdout, paths))
			}
			for _, path := range paths {
				a.stdout.line("%s", view.Flat(path))
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&folder, "output", "o", ".", "the `folder` for the pictures")
	return cmd
}
