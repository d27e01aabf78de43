package outside

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
)

// An agent passes on a provider's error only as prose, so these tell its kind.
var (
	statusIn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|(?:status|code|error|http)[\\": ]+)([45]\d\d)\b`)
	})
	aboutAccess = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)api.?key|authenticat|unauthori[sz]ed|/login|credit.balance|insufficient.quota|exceeded your current quota|billing`)
	})
)

func cannotStart(format string, args ...any) error {
	return organism.Failf(organism.EffectUnbound, format, args...)
}

// modelFailure gives an error that an agent reports the code that one of our own
// clients would give it. mend says what to do about a refused key.
func modelFailure(agent, message, mend string, secrets *secret.Keeper) *organism.Failure {
	status := 0
	if found := statusIn().FindStringSubmatch(message); found != nil {
		status, _ = strconv.Atoi(found[1]) // it is three digits
	}
	quote := strings.TrimSuffix(secrets.Head([]byte(strings.Join(strings.Fields(message), " "))), ".")
	switch {
	case status >= 401 && status <= 403 || status < 500 && aboutAccess().MatchString(message):
		return organism.Failf(organism.ProviderRejected, "%s was refused by its model's provider: %s; %s", agent, quote, mend)
	case status != 0 && !chat.MayPass(status, message):
		return organism.Failf(organism.ProviderRejected, "%s got an error from its model: %s", agent, quote)
	}
	return organism.Failf(organism.ProviderError, "%s got an error from its model: %s", agent, quote)
}
