package chat

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	callTimeout  = 10 * time.Minute // unless the cell has its own
	probeTimeout = 30 * time.Second
)

type client struct {
	endpoint model.Endpoint
	format   Format
	backoff  backoff
}

// NewClient returns a client that speaks a format to an endpoint.
func NewClient(endpoint model.Endpoint, format Format) model.Client {
	return &client{endpoint: endpoint, format: format}
}

func (c *client) Check(m *organism.Model) error {
	_, err := c.contractOf(m)
	return err
}

func (c *client) contractOf(m *organism.Model) (contract.Contract, error) {
	if err := cmp.Or(c.checkURL(), c.format.Check(m.Params)); err != nil {
		return contract.Contract{}, err
	}
	if c.endpoint.NoSchema {
		return contract.Stated(&m.Output), nil
	}
	native, err := contract.Native(&m.Output, c.format.Dialect())
	if err != nil {
		return native, Rejectf("the output's schema cannot be reduced: %v; simplify it, or use an executor that states schemas in the prompt", err)
	}
	return native, nil
}

// checkURL comes before the SDKs, whose errors would quote a password.
func (c *client) checkURL() error {
	u, err := url.Parse(c.endpoint.BaseURL)
	if c.endpoint.BaseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return Rejectf("the base URL is not of the form http[s]://host/path")
	}
	return nil
}

func (c *client) Probe(ctx context.Context) error {
	if err := c.checkURL(); err != nil {
		return err
	}
	ctx, cancel := within(ctx, probeTimeout, "")
	defer cancel()
	return explain(ctx, c.format.Probe(ctx))
}

func (c *client) Execute(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	if r.Cell.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = within(ctx, callTimeout, "; set the cell's budget.maxEffectMs to wait longer")
		defer cancel()
	}
	answer, err := c.ask(ctx, r)
	answer.Executor = c.endpoint.Name
	return answer, explain(ctx, err)
}

func (c *client) ask(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
	wanted, err := c.contractOf(r.Cell.Model)
	if err != nil {
		return answer, err
	}
	names := nameTools(r.Cell.Model.Callees)
	conversation, err := compose(ctx, r, wanted, names, c.format.Read)
	if err != nil {
		return answer, err
	}
	conversation.MaxOutputTokens = cmp.Or(r.MaxOutputTokens, c.endpoint.MaxOutputTokens)

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	response, err := c.backoff.retry(ctx, func() (*http.Response, error) { return c.format.Send(ctx, conversation) })
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if answer, err = c.receive(response, r.Stream, hangUp); err != nil {
		return answer, err
	}

	reply := c.format.Read(answer.Raw)
	switch err = reply.failure(conversation.MaxOutputTokens); {
	case err != nil:
	case len(reply.Calls) > 0:
		answer.Calls, err = names.resolve(reply.Calls)
	default:
		if answer.Output, err = wanted.Read(reply.Text); err != nil {
			err = organism.Failf(organism.EffectUnparseable, "%v", err)
		}
	}
	return answer, err
}

func within(ctx context.Context, limit time.Duration, hint string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, organism.Failf(organism.ProviderError, "no reply came in %v%s", limit, hint))
}
