package model_test

import (
	"os"
	"testing"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/scheduler"
)

// TestSmoke spends real money, so a key alone does not start it.
func TestSmoke(t *testing.T) {
	const manifest = `
interface: {outputs: {out: ask.out}}
cells:
  - id: ask
    kind: agent
    prompt: Look up the item "kettle" once. Then answer with the name of the item that was found, and no remark.
    tools: [shop.stock]
    budget: {maxTurns: 2}
    output:
      kind: json
      schema: {required: [item], properties: {item: {type: string, maxLength: 20}, remark: {type: string}}}`
	for provider, w := range map[string]wire{"OPENAI": openAIStreamed, "ANTHROPIC": anthropicStreamed} {
		t.Run(provider, func(t *testing.T) {
			endpoint := model.Endpoint{APIKey: os.Getenv(provider + "_API_KEY"), Model: os.Getenv("MORPHOGEN_SMOKE_" + provider)}
			if endpoint.APIKey == "" || endpoint.Model == "" {
				t.Skipf("set %s_API_KEY, and MORPHOGEN_SMOKE_%[1]s to a model", provider)
			}
			client := w.connect(endpoint)
			if err := client.Probe(t.Context()); err != nil {
				t.Fatal(err)
			}
			run := runAndVerify(t, manifest, scheduler.Host{
				Model: client.Execute, Stream: func(string, string) {}, Tools: map[string]scheduler.Executor{lookUp.Name: lookUpStock},
			})
			if run.Outputs.Get("out").Get("item").TextOrEmpty() != "kettle" || len(run.Effects) != 3 || run.Effects[0].Usage.Unknown {
				t.Errorf("want a call, its result and an answer, with usage; got:\n%s", run.Bytes())
			}
		})
	}
}
