package organism

import (
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Code classifies a failure or a problem. Codes are part of the contract.
type Code string

// The codes of a manifest that is refused.
const (
	ParseFailed       Code = "PARSE_FAILED"
	ManifestInvalid   Code = "MANIFEST_INVALID"
	GuardInvalid      Code = "GUARD_INVALID"
	ExprInvalid       Code = "EXPR_INVALID"
	InterfaceMismatch Code = "INTERFACE_MISMATCH"
	FnUnknown         Code = "FN_UNKNOWN"
	ToolUnknown       Code = "TOOL_UNKNOWN"
	GraphCycle        Code = "GRAPH_CYCLE"
	StoreMiss         Code = "STORE_MISS"
	NotAllowed        Code = "NOT_ALLOWED"
)

// The codes of a cell that fails. Some also refuse a manifest.
const (
	TypeMismatch      Code = "TYPE_MISMATCH"
	BudgetExhausted   Code = "BUDGET_EXHAUSTED"
	DepthExceeded     Code = "DEPTH_EXCEEDED"
	InputMissing      Code = "INPUT_MISSING"
	DigestMismatch    Code = "DIGEST_MISMATCH"
	FnFailed          Code = "FN_FAILED"
	ExprFailed        Code = "EXPR_FAILED"
	ToolFailed        Code = "TOOL_FAILED"
	EffectFailed      Code = "EFFECT_FAILED"
	EffectUnbound     Code = "EFFECT_UNBOUND"
	EffectUnparseable Code = "EFFECT_UNPARSEABLE"
	IOFailed          Code = "IO_FAILED"
	SlotConflict      Code = "SLOT_CONFLICT"
	Rejected          Code = "REJECTED" // a person did not confirm a tool call
	CheckFailed       Code = "CHECK_FAILED"
)

// The codes of a call to a model's provider that gave no answer.
const (
	ProviderError    Code = "PROVIDER_ERROR"    // a fault that may pass, also inside a 200 reply
	ProviderRejected Code = "PROVIDER_REJECTED" // one that will not, such as a bad key; never retried
	ReplyRefused     Code = "REPLY_REFUSED"     // the model declined; never retried
	ReplyTruncated   Code = "REPLY_TRUNCATED"   // it reached a limit on tokens
	ReplyStopUnknown Code = "REPLY_STOP_UNKNOWN"
)

// Failure is why a cell or an effect failed.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Failf returns a failure with a formatted message.
func Failf(code Code, format string, args ...any) *Failure {
	return &Failure{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns BUDGET_EXHAUSTED for an error about a value past a ceiling,
// and the given code for any other.
func CodeOf(err error, otherwise Code) Code {
	if errors.Is(err, value.ErrTooLarge) || errors.Is(err, value.ErrTooDeep) {
		return BudgetExhausted
	}
	return otherwise
}

func (f *Failure) Error() string { return string(f.Code) + ": " + f.Message }

// WasFree reports whether a call that failed so never reached a model. It is false for nil.
func (f *Failure) WasFree() bool {
	return f != nil && (f.Code == ProviderRejected || f.Code == EffectUnbound || f.Code == InputMissing)
}

// Value returns the record that a fail edge delivers, or nothing for nil.
func (f *Failure) Value() value.Value {
	if f == nil {
		return value.Value{}
	}
	return value.Object(member("code", value.Text(f.Code)), member("message", value.Text(f.Message)))
}

func member(name string, v value.Value) value.Member { return value.Member{Name: name, Value: v} }
