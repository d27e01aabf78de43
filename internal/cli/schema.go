package cli

import (
	"bytes"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/organism/document"
)

func (a *app) schemaCommand() *cobra.Command {
	kinds := []string{"manifest", "receipt"}
	return &cobra.Command{
		Use:       "schema [manifest|receipt]",
		Short:     "Print the JSON Schema of manifests or of receipts",
		Args:      operands(0, 1),
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			kind := append(args, kinds[0])[0]
			schema, err := fs.ReadFile(manifests.Schemas, kind+".schema.json")
			if err != nil {
				return fmt.Errorf("there is no schema %q; %s", kind, document.Suggest(kind, kinds))
			}
			a.stdout.jsonLine(bytes.TrimSpace(schema))
			return nil
		},
	}
}
