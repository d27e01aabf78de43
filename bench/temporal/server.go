package temporal

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"go.temporal.io/sdk/client"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// Server is a development server, which keeps its data in memory.
type Server struct {
	Address string
	Client  client.Client
	Process *os.Process
}

// StartServer starts one that lasts as long as the rig.
func StartServer(ctx context.Context, rig *harness.Rig) (*Server, error) {
	binary, err := installCLI(ctx)
	if err != nil {
		return nil, err
	}
	port, err := harness.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	server := exec.CommandContext(ctx, binary, "server", "start-dev", "--headless", "--ip", harness.Loopback, "--port", port,
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false", // which would call home
		"--dynamic-config-value", "system.enableActivityEagerExecution=true",
	)
	s := &Server{Address: net.JoinHostPort(harness.Loopback, port)}
	err = rig.Serve(ctx, server, func(ctx context.Context) (err error) {
		s.Client, err = client.DialContext(ctx, client.Options{HostPort: s.Address, Identity: identity, Logger: silent})
		return err
	})
	if err != nil {
		return nil, err
	}
	rig.Defer(func() error { s.Client.Close(); return nil })
	s.Process = server.Process
	return s, nil
}

// installCLI returns the path of the temporal command.
func installCLI(ctx context.Context) (string, error) {
	if binary, err := findCLI(); err == nil {
		return binary, nil
	}
	prefix, err := cachePrefix()
	if err != nil {
		return "", err
	}
	err = harness.Install(ctx, "Temporal's CLI", "micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "temporalio-cli")
	if err != nil {
		return "", fmt.Errorf("%w\nor put `temporal` on PATH", err)
	}
	return findCLI()
}

func findCLI() (string, error) {
	if binary, err := exec.LookPath("temporal"); err == nil {
		return binary, nil
	}
	prefix, err := cachePrefix()
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(prefix, "bin", "temporal"))
}

func cachePrefix() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "morphogen-bench", "temporal"), err
}

// ServerVersion returns the version of the installed command and its server.
func ServerVersion(ctx context.Context) ([]byte, error) {
	binary, err := findCLI()
	if err != nil {
		return nil, err
	}
	return harness.Output(exec.CommandContext(ctx, binary, "--version"))
}
