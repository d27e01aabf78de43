package morph

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

func TestSignature(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	const file = `{"surface": {"title": "a > é", "blocks": []}, "name": "N", "state": {"n": 1}, "enabled": true, "source": {"url": "u"}, "unknown": 1.50}`
	signed, err := Sign("m.json", []byte(file), private)
	if err != nil {
		t.Fatal(err)
	}

	// What another program would check.
	signature := mustParse(t, string(signed)).Signature
	der, _ := x509.MarshalPKIXPublicKey(public)
	sig, _ := base64.StdEncoding.DecodeString(signature.Sig)
	if signature.Alg != "ed25519" || signature.Key != base64.StdEncoding.EncodeToString(der) ||
		!ed25519.Verify(public, []byte(`{"name":"N","surface":{"blocks":[],"title":"a > é"},"unknown":1.5}`), sig) {
		t.Errorf("got %+v", signature)
	}

	for edit, holds := range map[[2]string]bool{
		{`"n": 1`, `"n": 2`}: true, {"true", "false"}: true, {`"u"`, `"v"`}: true, {"é", `\u00e9`}: true, {", ", ",\r\n"}: true,
		{`"N"`, `"M"`}: false, {`, "blocks": []`, ""}: false, {"1.50", "2"}: false, {"ed25519", "rsa"}: false, {`"key":"`, `"key":"A`}: false,
	} {
		key, err := mustParse(t, strings.ReplaceAll(string(signed), edit[0], edit[1])).Signer()
		if holds && !public.Equal(key) || !holds && !errors.Is(err, errSignature) {
			t.Errorf("%v: got %v, %v", edit, key, err)
		}
	}
	if key, err := mustParse(t, file).Signer(); key != nil || err != nil {
		t.Errorf("unsigned: got %v, %v", key, err)
	}
	if key, err := ParseKey(base64.StdEncoding.EncodeToString(public)); !public.Equal(key) {
		t.Errorf("a bare key: %v", err)
	}
}

func TestAmendKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ before, set, removed string }{
		{`{}`, `{"k": 9}`, `{}`},
		{`{"k":1}`, `{"k":9}`, `{}`},
		{"{\r\n\t\"a\": [1,  2]\r\n}\r\n", "{\r\n\t\"a\": [1,  2],\r\n\t\"k\": 9\r\n}\r\n", "{\r\n\t\"a\": [1,  2]\r\n}\r\n"},
		{`{ "k": {"k": 1}, "b": 2 }`, `{ "k": 9, "b": 2 }`, `{ "b": 2 }`},
		{`{"a": {"k": 1}, "k" : "x", "b": 2}`, `{"a": {"k": 1}, "k" : 9, "b": 2}`, `{"a": {"k": 1}, "b": 2}`},
	} {
		set, _ := Amend([]byte(c.before), "k", value.Int(9))
		removed, _ := Amend([]byte(c.before), "k", value.Value{})
		if string(set) != c.set || string(removed) != c.removed {
			t.Errorf("%q became %q and %q", c.before, set, removed)
		}
	}
}
