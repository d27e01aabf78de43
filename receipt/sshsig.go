package receipt

import (
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
)

// Signatures have OpenSSH's SSHSIG format, so that ssh-keygen can check them.
// With one type of key and one hash, all but the key and the signature proper
// is fixed, and nothing needs parsing.
const (
	sshsigMagic   = "SSHSIG"
	sshsigVersion = "\x00\x00\x00\x01"
	keyType       = "ssh-ed25519"
	hashName      = "sha512"
	// namespace keeps a signature made for another purpose from passing as ours.
	namespace = "morphogen.receipt.v1"
)

// Signer is an Ed25519 public key as a .pub file has it, without the comment.
type Signer string

func signerOf(key ed25519.PublicKey) Signer {
	return Signer(keyType + " " + base64.StdEncoding.EncodeToString(sshStrings(keyType, string(key))))
}

func sign(key ed25519.PrivateKey, message string) (Signer, string) {
	public := ed25519.PublicKey(key[ed25519.SeedSize:])
	return signerOf(public), envelope(public, ed25519.Sign(key, signedData(message)))
}

// signed accepts only the one spelling that sign gives.
func (s Signer) signed(message, signature string) bool {
	key := decodeTail(strings.TrimPrefix(string(s), keyType+" "), ed25519.PublicKeySize)
	proper := decodeTail(signature, ed25519.SignatureSize)
	return key != nil && s == signerOf(key) && signature == envelope(key, proper) && ed25519.Verify(key, signedData(message), proper)
}

func signedData(message string) []byte {
	hash := sha512.Sum512([]byte(message))
	return slices.Concat([]byte(sshsigMagic), sshStrings(namespace, "", hashName, string(hash[:])))
}

func envelope(key ed25519.PublicKey, signature []byte) string {
	typed := func(data []byte) string { return string(sshStrings(keyType, string(data))) }
	fields := sshStrings(typed(key), namespace, "", hashName, typed(signature))
	return base64.StdEncoding.EncodeToString(slices.Concat([]byte(sshsigMagic+sshsigVersion), fields))
}

// sshStrings puts its length before each field.
func sshStrings(fields ...string) []byte {
	var wire []byte
	for _, field := range fields {
		wire = append(binary.BigEndian.AppendUint32(wire, uint32(len(field))), field...)
	}
	return wire
}

// decodeTail returns the last n bytes of a text in base 64, or nil.
func decodeTail(text string, n int) []byte {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) < n {
		return nil
	}
	return data[len(data)-n:]
}
