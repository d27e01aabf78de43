package cli

import (
	"context"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
)

// agentLayer returns the layer of the project in the working folder.
func (a *app) agentLayer(context.Context) (*agentlayer.Layer, error) {
	return new(agentlayer.Layer), nil
}
