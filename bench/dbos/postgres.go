package dbos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// startPostgres starts a new cluster, and returns the string to connect to it.
func startPostgres(ctx context.Context, rig *harness.Rig) (string, error) {
	bin, err := installPostgres(ctx)
	if err != nil {
		return "", err
	}
	dir, err := rig.TempDir()
	if err != nil {
		return "", err
	}
	password, passwordFile := rand.Text(), filepath.Join(dir, "password")
	if err := os.WriteFile(passwordFile, []byte(password), 0o600); err != nil {
		return "", err
	}
	owner, err := handOver(dir, passwordFile)
	if err != nil {
		return "", err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, filepath.Join(bin, name), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}

	initdb := command("initdb", "--username=bench", "--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-locale")
	if _, err := harness.Output(initdb); err != nil {
		return "", err
	}
	port, err := harness.FreePort(ctx)
	if err != nil {
		return "", err
	}
	server := command("postgres", "-h", harness.Loopback, "-p", port, "-k", dir,
		"--fsync=on", "--synchronous_commit=on", // our durability
		"--shared_buffers=512MB", "--max_wal_size=4GB", // no eviction or checkpoint while it is timed
	)
	database := fmt.Sprintf("host=%s port=%s user=bench password=%s dbname=postgres sslmode=disable", harness.Loopback, port, password)
	return database, rig.Serve(ctx, server, func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, database)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	})
}

// handOver returns the user to run PostgreSQL as, which is nil for the present
// one. It refuses to run as root, so root gives its files to nobody.
func handOver(paths ...string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return nil, err
		}
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

// installPostgres returns the folder of PostgreSQL's programs.
func installPostgres(ctx context.Context) (string, error) {
	if bin, err := findPostgres(); err == nil {
		return bin, nil
	}
	if os.Geteuid() != 0 {
		return "", errors.New("PostgreSQL is not installed; run `sudo apt-get install postgresql`, or put its programs on PATH")
	}
	err := harness.Install(ctx, "PostgreSQL", "sh", "-c", "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y postgresql")
	if err != nil {
		return "", err
	}
	return findPostgres()
}

func findPostgres() (string, error) {
	// Debian keeps the server's programs off PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	path, err := exec.LookPath("postgres")
	return filepath.Dir(path), err
}

// PostgresVersion returns the version of the installed server.
func PostgresVersion(ctx context.Context) ([]byte, error) {
	bin, err := findPostgres()
	if err != nil {
		return nil, err
	}
	return harness.Output(exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version"))
}
