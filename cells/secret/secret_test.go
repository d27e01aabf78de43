package secret_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func guarded(t *testing.T, k *secret.Keeper, answer scheduler.Answer, err error) (scheduler.Answer, error) {
	return k.Guard(func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return answer, err
	})(t.Context(), new(scheduler.Request))
}

func TestWhatIsBlanked(t *testing.T) {
	for _, c := range []struct {
		variable, text      string
		inMessage, inAnswer bool
	}{
		{"OPENAI_API_KEY=sk-12345678", "sk-12345678", true, true},
		{"npm_token=abc123def\n", "abc123def", true, true},
		{"AWS_SECRET_ACCESS_KEY=/k7/MDENG+bPxRfi", "%2Fk7%2FMDENG%2BbPxRfi", true, true},
		{`PGPASSWORD=a"b<c/d\e1`, `a\"b\u003cc/d\\e1`, true, true},
		{"DATABASE_URL=postgres://me:p%40ssw0rd!@db/app", "p@ssw0rd!", true, true},
		{"OTEL_EXPORTER_OTLP_HEADERS=a=b,team=hc-1234567", "hc-1234567", true, true},
		{"A_TOKEN=s3cret???~~~", "czNjcmV0Pz8/fn5+", true, true},
		{"A_TOKEN=s3cret???~~~", "czNjcmV0Pz8_fn5-", true, true},
		{"A_TOKEN=sk-1234567", "c2stMTIzNDU2Nw==", true, true},
		{"A_TOKEN=sk-1234567", "736b2d31323334353637", true, true},
		{"A_TOKEN=sk-1234567", "736B2D313233\n34353637", true, true},
		{"A_TOKEN=sk-1234567", "73 6b 2d 31 32 33\n 34 35 36 37", true, true},
		{"DB_PASSWORD=x7Qp", "x7Qp", true, false},
		{"DB_PASSWORD=x7Qp", "eDdRcAo=", true, false},
		{"DB_PASSWORD=x7Qp", "78375170", true, false},
		{"TOKEN_ALG=RS256", "RS256", false, false},
		{"DB_PASSWORD=postgres", "postgres", true, false},
		{"PIN_SECRET=12345678", "12345678", true, false},
		{"USE_TOKEN=true", "true", false, false},
		{"KEYBOARD=pc105-intl", "pc105-intl", false, false},
		{"TOKENIZERS_PARALLELISM=auto-2-threads", "auto-2-threads", false, false},
		{"API_KEY_FILE=keys/first.txt", "keys/first.txt", false, false},
		{"SSH_KEY=~/.ssh/id_rsa", "~/.ssh/id_rsa", false, false},
		{"TOKEN_URL=https://example.com/oauth/token", "https://example.com/oauth/token", false, false},
	} {
		k := secret.NewKeeper([]string{c.variable})
		if got := k.Blank(c.text); (got == "[secret]") != c.inMessage {
			t.Errorf("%s: the message is %s", c.variable, got)
		}
		answer, _ := guarded(t, k, scheduler.Answer{Output: value.Text(c.text)}, nil)
		if (answer.Output.TextOrEmpty() == "[secret]") != c.inAnswer {
			t.Errorf("%s: the answer is %s", c.variable, answer.Output)
		}
	}
}

func TestGuardCoversEveryPartOfAnAnswer(t *testing.T) {
	k := secret.NewKeeper([]string{"A_KEY=sk-12345678"})
	leak := value.MustParse(`{"n":9007199254740993,"sk-12345678":[true,"a sk-12345678"]}`)
	got, _ := guarded(t, k, scheduler.Answer{Output: leak, Calls: leak, Raw: leak, Note: leak.String()}, nil)
	want := value.MustParse(`{"n":9007199254740993,"[secret]":[true,"a [secret]"]}`)
	for _, part := range []value.Value{got.Output, got.Calls, got.Raw, value.MustParse(got.Note)} {
		if !part.Equal(want) {
			t.Errorf("got %s, want %s", part, want)
		}
	}
}

func TestGuardKeepsWhatAnErrorMeans(t *testing.T) {
	k := secret.NewKeeper([]string{"A_KEY=sk-12345678"})
	for _, cause := range []error{scheduler.ErrWaiting, context.Canceled} {
		_, err := guarded(t, k, scheduler.Answer{}, fmt.Errorf("sk-12345678: %w", cause))
		if !errors.Is(err, cause) || err.Error() != "[secret]: "+cause.Error() {
			t.Errorf("%v became %v", cause, err)
		}
	}
	_, err := guarded(t, k, scheduler.Answer{}, organism.Failf(organism.ProviderRejected, "bad key sk-12345678"))
	if failure, ok := errors.AsType[*organism.Failure](err); !ok || failure.Error() != "PROVIDER_REJECTED: bad key [secret]" {
		t.Errorf("the failure became %v", err)
	}
}

func TestSecretSplitAcrossAStream(t *testing.T) {
	k := secret.NewKeeper([]string{"A_KEY=sk-12345678s"})
	const text, want = "é sk-12345678s, sk-12345678ssk-12", "é [secret], [secret]sk-12"
	for size := 1; size <= len(text); size++ {
		var got strings.Builder
		_, err := k.Guard(func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			for chunk := range slices.Chunk([]byte(text), size) {
				r.Stream(string(chunk))
			}
			return scheduler.Answer{}, nil
		})(t.Context(), &scheduler.Request{Stream: func(text string) { got.WriteString(text) }})
		if err != nil || got.String() != want {
			t.Errorf("chunks of %d gave %q, %v", size, &got, err)
		}
	}
}

func TestShortSecretsAreBlankedAsWords(t *testing.T) {
	k := secret.NewKeeper([]string{"DB_PASSWORD=test", "DB=postgres://me:root@db", "TOKEN_LIMIT=5", "A_KEY=sk-12345678"})
	k.Insist("abs")
	const text = "abs\ntabs, abs_1 (abs) absent\ngo test; DB_PASSWORD=test TOKEN_LIMIT=5\npostgres://me:root@db /root sk-12345678 abs"
	const want = "[secret]\ntabs, abs_1 ([secret]) absent\ngo test; DB_PASSWORD=[secret] TOKEN_LIMIT=5\npostgres://me:[secret]@db /root [secret] [secret]"
	for size := 1; size <= len(text); size++ {
		var got strings.Builder
		s := k.Stream(func(text string) { got.WriteString(text) })
		for chunk := range slices.Chunk([]byte(text), size) {
			s.Add(string(chunk))
		}
		if s.Flush(); got.String() != want {
			t.Errorf("chunks of %d gave %q", size, &got)
		}
	}
}

func TestAnEverydayKeyLeavesOutputAlone(t *testing.T) {
	k := secret.NewKeeper(nil)
	for name, text := range map[string]string{"BOARD": "1", "BRANCH": "main", "API": "1.22", "PIN": "4711", "DOOR": "x7Qp", "TOPIC": "https://example.com/mine"} {
		k.LearnAs(name, text)
	}
	const honest = "main.go:1:47110: func main() needs go 1.22\n"
	got := k.Blank(honest + `BOARD=1 BRANCH="main" 4711 x7Qp https://example.com/mine`)
	if got != honest+`BOARD=[secret] BRANCH="[secret]" [secret] [secret] [secret]` {
		t.Errorf("got %q", got)
	}
}

func TestAStreamDoesNotWaitForTheEndOfALine(t *testing.T) {
	var got string
	s := secret.NewKeeper([]string{"DOOR_KEY=x7Qp"}).Stream(func(text string) { got += text })
	if s.Add("Testing with x7Qp ... x7Qp"); got != "Testing with [secret] ... " {
		t.Errorf("got %q", got)
	}
}

func TestSecretInsideWrappedBase64(t *testing.T) {
	key := "sk-" + value.Sum(nil).String()
	k := secret.NewKeeper([]string{"A_KEY=" + key})
	for before := range 60 {
		var wrapped strings.Builder
		for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(strings.Repeat(".", before)+key+"\n")), 76) {
			fmt.Fprintf(&wrapped, "%s\r\n", line)
		}
		var streamed strings.Builder
		answer, _ := k.Guard(func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			for chunk := range slices.Chunk([]byte(wrapped.String()), 1+before) {
				r.Stream(string(chunk))
			}
			return scheduler.Answer{Output: value.List(value.Text(wrapped.String()))}, nil
		})(t.Context(), &scheduler.Request{Stream: func(text string) { streamed.WriteString(text) }})
		for _, got := range []string{answer.Output.Index(0).TextOrEmpty(), streamed.String()} {
			// What stays is the dots, the line break after the key, and a letter shared with each.
			if left := strings.Join(strings.Fields(got), ""); !strings.Contains(left, secret.Marker) || len(left) > before*4/3+len(secret.Marker)+6 {
				t.Errorf("after %d bytes: got %q", before, got)
			}
		}
	}
}

func TestNamedVariables(t *testing.T) {
	k := secret.NewKeeper([]string{"PATH=/bin", "CRM=crm-${X}-1234", "LATER=x", "GROQ_API_KEY=g", "OTEL_X_HEADERS=h", "COLOUR=red", "TZ=UTC"})
	for text, want := range map[string]string{
		"${PATH} ${CRM} $${CRM} $5": "/bin crm-${X}-1234 ${CRM} $5",
		"${ABSENT} ${LATER}":        "the environment variable ABSENT is not set",
		"${A:-b}":                   "a variable is written ${NAME}, and a dollar $$",
	} {
		got, err := k.Expand(text)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
	if got := k.Blank("crm-${X}-1234"); got != "[secret]" {
		t.Errorf("a named variable reads %s", got)
	}
	got := k.Environ(map[string]string{"COLOUR": "blue", "OPENAI_API_KEY": "handed"})
	if want := []string{"PATH=/bin", "TZ=UTC", "COLOUR=blue", "OPENAI_API_KEY=handed"}; !slices.Equal(got, want) {
		t.Errorf("a child gets %q, want %q", got, want)
	}
}
