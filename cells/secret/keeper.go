// Package secret keeps the secrets of an environment out of answers, messages
// and child processes.
package secret

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Keeper knows an environment, and which of its values are secret. It is safe
// for concurrent use. The nil Keeper stands for a new one over [os.Environ].
type Keeper struct {
	environ []string
	values  map[string]string // by folded name

	mu         sync.Mutex
	named      map[string]bool // by folded name
	inMessages spellings
	inAnswers  spellings // those of inMessages that no honest answer would hold
}

// NewKeeper returns a Keeper of NAME=value pairs. It takes as secrets the values
// of variables whose names say so, and the passwords in URLs.
func NewKeeper(environ []string) *Keeper {
	k := &Keeper{environ: slices.Clone(environ), values: map[string]string{}, named: map[string]bool{}}
	for _, pair := range environ {
		name, text, _ := strings.Cut(pair, "=")
		k.values[fold(name)] = text
		k.learn(secretsIn(name, text)...)
		k.learnShort(name, text)
	}
	return k
}

func (k *Keeper) orNew() *Keeper {
	if k == nil {
		return NewKeeper(os.Environ())
	}
	return k
}

// fold gives one spelling to the names that the system takes for the same.
func fold(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (k *Keeper) learn(secrets ...string) {
	for _, text := range secrets {
		if text = strings.TrimSpace(text); isCommonplace(text) {
			continue
		}
		k.inMessages = k.inMessages.with(text)
		if isDistinctive(text) {
			k.inAnswers = k.inAnswers.with(text)
		}
	}
}

// learnShort is for a variable whose secret is too short for learn. It may well
// be "test" or "1", so unless it is odd it is known only by what stands before it.
func (k *Keeper) learnShort(name, text string) {
	for after, text := range shortSecretsIn(name, text) {
		if k.inMessages = k.inMessages.withValue(after, text); len(text) >= shortestAlone && !wordOrNumber().MatchString(text) {
			k.inMessages = k.inMessages.withWord(text)
		}
	}
}

func (k *Keeper) known() (inMessages, inAnswers spellings) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.inMessages, k.inAnswers
}

// Name returns the value of a variable, which from now on is a secret and is
// kept from children. Those that every program needs, such as PATH, are exempt.
func (k *Keeper) Name(variable string) string {
	k, variable = k.orNew(), fold(variable)
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.named[variable] && !slices.Contains(essentials, variable) {
		k.named[variable] = true
		// A name that says nothing of secrets may hold a region or a company,
		// which honest answers are full of.
		if text := strings.TrimSpace(k.values[variable]); looksGenerated(text) {
			k.learn(text)
		} else if !isCommonplace(text) {
			k.inMessages = k.inMessages.with(text)
		}
	}
	return k.values[variable]
}

// Named returns the variables that were named, with their values.
func (k *Keeper) Named() map[string]string {
	k = k.orNew()
	k.mu.Lock()
	defer k.mu.Unlock()
	named := map[string]string{}
	for name := range k.named {
		named[name] = k.values[name]
	}
	return named
}

func looksGenerated(text string) bool {
	digits := 0
	for _, c := range text {
		if '0' <= c && c <= '9' {
			digits++
		}
	}
	return !strings.Contains(text, " ") && (len(text) >= 20 || len(text) >= 12 && digits >= 4)
}

// Learn makes a secret of a text that is known to be one, such as an API key.
func (k *Keeper) Learn(text string) {
	k = k.orNew()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.learn(text)
}

// Insist is [Keeper.Learn] for a text that must not show, however short or ordinary it
// is. In messages, such a one is blanked wherever it is a word of its own.
func (k *Keeper) Insist(text string) {
	k = k.orNew()
	k.mu.Lock()
	defer k.mu.Unlock()
	if text = strings.TrimSpace(text); text != "" && isCommonplace(text) {
		k.inMessages = k.inMessages.withWord(text)
	}
	k.learn(text)
}

// LearnAs is [Keeper.Insist] for a key that is kept under a name, and that a text
// holds only by chance. So an everyday value is blanked only after "NAME=".
func (k *Keeper) LearnAs(name, text string) {
	k = k.orNew()
	if text = strings.TrimSpace(text); !isEveryday(text) {
		k.Insist(text)
	} else if text != "" {
		k.mu.Lock()
		defer k.mu.Unlock()
		for after := range assignments(name, text) {
			k.inMessages = k.inMessages.withValue(after, text)
		}
	}
}

var reference = regexp.MustCompile(`\$\$|\$\{(?:([A-Za-z_]\w*)\})?`)

// Expand replaces each ${NAME} by what [Keeper.Name] returns, and $$ by a
// dollar. It names every variable in the text, even if one is not set.
func (k *Keeper) Expand(text string) (string, error) {
	k = k.orNew()
	var err error
	text = reference.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		switch _, set := k.values[fold(name)]; {
		case match == "$$":
			return "$"
		case name == "":
			err = errors.New("a variable is written ${NAME}, and a dollar $$")
		case !set && err == nil:
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return k.Name(name)
	})
	if err != nil {
		return "", err
	}
	return text, nil
}

// Blank returns a message with a marker in the place of each secret.
func (k *Keeper) Blank(text string) string {
	secrets, _ := k.orNew().known()
	return secrets.blank(text)
}

// BlankValue is [Keeper.Blank] for each text, name and number in a value.
func (k *Keeper) BlankValue(v value.Value) value.Value {
	secrets, _ := k.orNew().known()
	return secrets.blankValue(v)
}

// BlankAnswerValue returns a value as it would be in the answer of a guarded executor.
func (k *Keeper) BlankAnswerValue(v value.Value) value.Value {
	_, secrets := k.orNew().known()
	return secrets.blankValue(v)
}

// BlankAnswer returns a text as it would be in the answer of a guarded executor.
func (k *Keeper) BlankAnswer(text string) string {
	_, secrets := k.orNew().known()
	return secrets.blank(text)
}

// Harmless returns our environment less every variable that may hold a secret,
// for a child that runs code which nobody has read.
func (k *Keeper) Harmless() []string {
	return slices.DeleteFunc(k.Environ(nil), func(pair string) bool {
		name, text, _ := strings.Cut(pair, "=")
		return len(secretsIn(name, text)) > 0
	})
}

// Environ returns the environment for a child: ours, less the keys of providers
// and the variables that were named, and with extra.
func (k *Keeper) Environ(extra map[string]string) []string {
	k = k.orNew()
	k.mu.Lock()
	defer k.mu.Unlock()
	environ := []string{} // to package exec, nil means all of ours
	for _, pair := range k.environ {
		name, _, _ := strings.Cut(pair, "=")
		if _, replaced := extra[name]; !replaced && !k.named[fold(name)] && !providerKey.MatchString(name) {
			environ = append(environ, pair)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		environ = append(environ, name+"="+extra[name])
	}
	return environ
}
