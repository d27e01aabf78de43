package receipt

import (
	"bytes"
	"crypto/ed25519"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

func sealed(outcome Outcome) *Receipt {
	r := &Receipt{Args: value.Object(), Outcome: outcome}
	r.Seal()
	return r
}

func keyFrom(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

func TestSignaturesAddUpAndComeOff(t *testing.T) {
	plain := sealed(Complete)
	ada, bob := keyFrom(1), keyFrom(2)
	both := plain.Sign(ada).Sign(bob).Sign(ada)
	if signers, err := both.Signers(); err != nil || len(signers) != 2 {
		t.Errorf("got the signers %v, %v; want two", signers, err)
	}
	if merged := plain.Sign(bob).WithSignaturesOf(plain.Sign(ada)); !bytes.Equal(merged.Bytes(), both.Bytes()) {
		t.Errorf("two copies merge to %s, want %s", merged.Bytes(), both.Bytes())
	}
	if got := both.Unsigned().Bytes(); !bytes.Equal(got, plain.Bytes()) {
		t.Errorf("unsigned, it is %s, want %s", got, plain.Bytes())
	}
}

func TestOnlyTheExactSignatureHolds(t *testing.T) {
	r := sealed(Complete)
	sound := r.Sign(keyFrom(1)).Signatures.String()
	faulty := []string{`null`, `{}`, `[]`, `[` + sound + `]`, `{"": ""}`, `{"ssh-ed25519 AAAA": 1}`, sealed(Failed).Sign(keyFrom(1)).Signatures.String()}
	for i := range len(sound) {
		if !strings.ContainsRune(`{}":`, rune(sound[i])) {
			other := "A"
			if sound[i] == 'A' {
				other = "B"
			}
			faulty = append(faulty, sound[:i]+other+sound[i+1:])
		}
	}
	for _, text := range faulty {
		if signers, err := r.withSignatures(value.MustParse(text)).Signers(); err == nil {
			t.Errorf("%s passes as signed by %v", text, signers)
		}
	}
}
