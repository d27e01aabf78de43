package temporal

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// startS3 serves objects by path, as much of S3 as a blob store uses.
func startS3(t *testing.T) (address string, damage func()) {
	var mu sync.Mutex
	objects, written := map[string][]byte{}, map[string]time.Time{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch data, found := objects[r.URL.Path]; {
		case strings.HasPrefix(r.FormValue("prefix"), "team/"):
			fmt.Fprint(w, "<ListBucketResult>")
			for _, path := range slices.Sorted(maps.Keys(objects)) {
				if key := strings.TrimPrefix(path, "/bucket/"); strings.HasPrefix(key, r.FormValue("prefix")) {
					fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified></Contents>",
						key, len(objects[path]), written[path].UTC().Format(time.RFC3339Nano))
				}
			}
			fmt.Fprint(w, "</ListBucketResult>")
		case !strings.HasPrefix(r.URL.Path, "/bucket/team/"):
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPut:
			objects[r.URL.Path], _ = io.ReadAll(r.Body)
			written[r.URL.Path] = time.Now()
		case r.Method == http.MethodDelete:
			delete(objects, r.URL.Path)
		case found:
			http.ServeContent(w, r, "", time.Now(), bytes.NewReader(data))
		default:
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	for name, text := range map[string]string{"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"} {
		t.Setenv(name, text)
	}
	return "s3://bucket?prefix=team/&region=test&use_path_style=true&endpoint=" + server.URL, func() {
		mu.Lock()
		defer mu.Unlock()
		for _, data := range objects {
			clear(data)
		}
	}
}

func startFolder(t *testing.T) (address string, damage func()) {
	folder := filepath.Join(t.TempDir(), "new")
	return folder, func() {
		paths, _ := filepath.Glob(filepath.Join(folder, "*/*/*/*"))
		for _, path := range paths {
			_ = os.WriteFile(path, []byte("damage"), 0o600)
		}
	}
}

var blobStores = map[string]func(*testing.T) (string, func()){"a folder": startFolder, "S3": startS3}

func TestLargePayloadsGoToTheBlobStore(t *testing.T) {
	for name, start := range blobStores {
		t.Run(name, func(t *testing.T) {
			address, damage := start(t)
			s, err := openBlobStore(t.Context(), address)
			if err != nil {
				t.Fatal(err)
			}
			large := strings.Repeat("large ", 500_000)
			payload, err := s.converter().ToPayload(large)
			if err != nil || payload.Size() > 200 {
				t.Fatalf("the history would hold %d bytes: %v", payload.Size(), err)
			}
			var back string
			if err := s.converter().FromPayload(payload, &back); err != nil || back != large {
				t.Fatalf("%d bytes came back: %v", len(back), err)
			}
			empty, err := s.PutBlob(t.Context(), nil)
			if data, unread := s.Blob(t.Context(), empty); err != nil || unread != nil || len(data) > 0 {
				t.Errorf("an empty file: %v, %v", err, unread)
			}
			if v, err := s.Value(t.Context(), empty.String()); err != nil || !v.IsZero() {
				t.Errorf("a value that was never stored is %s: %v", v, err)
			}
			damage()
			if err := s.converter().FromPayload(payload, &back); err == nil || !strings.Contains(err.Error(), "is damaged") {
				t.Errorf("after damage: %v", err)
			}
		})
	}
}
