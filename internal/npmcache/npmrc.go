package npmcache

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// A config holds npm's settings by name.
type config map[string]string

// readConfig merges the environment over the user's .npmrc over the global one, as
// npm does. It leaves out a project's .npmrc, by which a cloned repository could
// have any variable sent to any host.
func readConfig() (config, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	merged := fromEnvironment()
	if err := merged.fillFrom(cmp.Or(merged["userconfig"], filepath.Join(home, ".npmrc"))); err != nil {
		return nil, err
	}
	return merged, merged.fillFrom(merged.globalFile())
}

func fromEnvironment() config {
	const prefix = "npm_config_"
	c := config{}
	for _, variable := range os.Environ() {
		name, setting, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(strings.ToLower(name), prefix) || setting == "" {
			continue
		}
		key := name[len(prefix):]
		if key != "" && !strings.HasPrefix(key, "//") {
			key = strings.ToLower(key[:1] + strings.ReplaceAll(key[1:], "_", "-"))
		}
		c[key] = setting
	}
	return c
}

// globalFile is under npm's prefix, which by default is where Node is installed.
func (c config) globalFile() string {
	prefix := cmp.Or(c["prefix"], os.Getenv("PREFIX"))
	if node, err := exec.LookPath("node"); prefix == "" && err == nil {
		node, _ = filepath.EvalSymlinks(node) // it was just found
		if prefix = filepath.Dir(node); runtime.GOOS != "windows" {
			prefix = filepath.Dir(prefix)
		}
	}
	if !filepath.IsAbs(prefix) {
		return c["globalconfig"]
	}
	return cmp.Or(c["globalconfig"], filepath.Join(prefix, "etc", "npmrc"))
}

// fillFrom adds those settings of a file that the config lacks.
func (c config) fillFrom(file string) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	settings := parseNpmrc(string(text))
	maps.Copy(settings, c)
	maps.Copy(c, settings)
	return nil
}

func parseNpmrc(text string) config {
	variable := regexp.MustCompile(`\$\{[^${}]+\}`)
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(hole string) string { return os.Getenv(strings.Trim(hole, "${}?")) })
	}
	c := config{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		key, setting, found := strings.Cut(line, "=")
		key, setting = strings.TrimSpace(key), strings.TrimSpace(setting)
		if !found || strings.IndexAny(key, ";#") == 0 {
			continue
		}
		if strings.IndexAny(setting, `"'`) == 0 {
			setting, _, _ = strings.Cut(setting[1:], setting[:1])
		} else if comment := strings.IndexAny(setting, ";#"); comment >= 0 {
			setting = strings.TrimSpace(setting[:comment])
		}
		if rest, atHome := strings.CutPrefix(setting, "~/"); atHome {
			home, _ := os.UserHomeDir() // readConfig has found it
			setting = filepath.Join(home, rest)
		}
		c[expand(key)] = expand(setting)
	}
	return c
}

func (c config) registry(name string) (*url.URL, error) {
	scope, _, _ := strings.Cut(name, "/")
	registry, err := url.Parse(cmp.Or(c[scope+":registry"], c["registry"], "https://registry.npmjs.org/"))
	if err != nil || registry.Host == "" { // the setting may hold a password, so it is not quoted
		return nil, errors.New("npm's registry is set to something that is not a URL; check your .npmrc")
	}
	return registry, nil
}

// authorization returns the credential that is set for the longest prefix of an address.
func (c config) authorization(address *url.URL) string {
	for key := "//" + address.Host + address.Path; len(key) > len("//"); {
		password, _ := base64.StdEncoding.DecodeString(c[key+":_password"]) // or else the registry refuses it
		switch {
		case c[key+":_authToken"] != "":
			return "Bearer " + c[key+":_authToken"]
		case c[key+":_auth"] != "":
			return "Basic " + c[key+":_auth"]
		case c[key+":username"] != "":
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(c[key+":username"]+":"+string(password)))
		}
		if trimmed, slashed := strings.CutSuffix(key, "/"); slashed {
			key = trimmed
		} else {
			key = key[:strings.LastIndex(key, "/")+1]
		}
	}
	return ""
}

func (c config) client() (*http.Client, error) {
	proxies := httpproxy.FromEnvironment()
	proxy := cmp.Or(c["https-proxy"], c["proxy"])
	if proxy != "false" && proxy != "null" {
		proxies.HTTPProxy, proxies.HTTPSProxy = cmp.Or(proxy, proxies.HTTPProxy), cmp.Or(proxy, proxies.HTTPSProxy)
	}
	proxies.NoProxy = cmp.Or(c["noproxy"], proxies.NoProxy)
	proxyFor := proxies.ProxyFunc()
	transport := &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }}
	if file := c["cafile"]; file != "" {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("npm's cafile: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	return &http.Client{Transport: authorizer{transport, c}, Timeout: patience}, nil
}

// An authorizer finds each request's own credential, so that none follows a redirect.
type authorizer struct {
	*http.Transport
	config config
}

func (a authorizer) RoundTrip(r *http.Request) (*http.Response, error) {
	if credential := a.config.authorization(r.URL); credential != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", credential)
	}
	return a.Transport.RoundTrip(r)
}
