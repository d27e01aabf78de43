package manifests_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
)

func TestDocumentedManifestsLoad(t *testing.T) {
	for _, text := range codeBlocks(t, "../docs/manifest.md", "yaml") {
		doc, err := document.Parse("block.yaml", text)
		must(t, err)
		o, err := load(doc.Root().Value)
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, text)
		}
		if warnings := o.Warnings(); len(warnings) > 0 {
			t.Errorf("%v, in:\n%s", warnings, text)
		}
		checkManifest(t, doc.Root().Value, o)
	}
}

func TestDocumentedReceiptVerifies(t *testing.T) {
	for _, text := range codeBlocks(t, "../docs/receipt.md", "json") {
		checkReceipt(t, text)
	}
}

func codeBlocks(t *testing.T, page, language string) (blocks [][]byte) {
	t.Helper()
	text, err := os.ReadFile(page)
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+`\r?\n(.*?)`+"```").FindAllSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}
