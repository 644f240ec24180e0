package geo

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const partialName = "downloading-*.part"

var errNotPublished = errors.New("not published")

// download writes to a temporary file, and renames it only once it is whole and verified.
func (u *Updater) download(ctx context.Context, e edition) error {
	if err := os.MkdirAll(u.Dir, 0o750); err != nil {
		return err
	}
	defer u.removePartial()
	partial, err := os.CreateTemp(u.Dir, partialName)
	if err != nil {
		return err
	}
	if err := errors.Join(withoutAddress(u.fetch(ctx, e, partial)), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := verify(partial.Name(), e); err != nil {
		return err
	}
	return os.Rename(partial.Name(), e.path(u.Dir))
}

// removePartial also clears what a crash left behind.
func (u *Updater) removePartial() {
	names, _ := fs.Glob(os.DirFS(u.Dir), partialName) // the pattern is sound
	for _, name := range names {
		_ = os.Remove(filepath.Join(u.Dir, name))
	}
}

func (u *Updater) fetch(ctx context.Context, e edition, to io.Writer) error {
	limit := u.limit()
	ctx, cancel := context.WithTimeout(ctx, limit.timeout)
	defer cancel()
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	silence := time.AfterFunc(limit.silence, func() { hangUp(fmt.Errorf("the mirror sent nothing for %s", limit.silence)) })
	defer silence.Stop()
	base := strings.TrimRight(cmp.Or(u.BaseURL, DefaultBaseURL), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/"+e.remoteName(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", u.UserAgent)
	// Otherwise net/http unpacks a .gz file that a mirror labels as encoded.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound, http.StatusGone, http.StatusForbidden: // object stores give 403 for a missing file
		return errNotPublished
	default:
		return fmt.Errorf("the mirror answered %d", response.StatusCode)
	}

	body := io.TeeReader(response.Body, onWrite(func() { silence.Reset(limit.silence) }))
	unpacked, err := gzip.NewReader(io.LimitReader(body, limit.bytes))
	if err != nil {
		return err
	}
	size, err := io.Copy(to, io.LimitReader(unpacked, limit.bytes+1))
	if size > limit.bytes {
		return fmt.Errorf("the file unpacks to more than %d bytes", limit.bytes)
	}
	return err
}

// onWrite is a writer that only reports each write.
type onWrite func()

func (report onWrite) Write(p []byte) (int, error) {
	report()
	return len(p), nil
}

// withoutAddress keeps IP addresses out of the log.
func withoutAddress(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot resolve %s", lookup.Name)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Err
	}
	return err
}

func verify(path string, e edition) error {
	f, err := openFile(path)
	if err != nil {
		return err
	}
	defer f.reader.Close()
	if e.kind == "asn" && !f.networks || e.kind != "asn" && !f.countries {
		return fmt.Errorf("it is no %s file", e.kind)
	}
	// Verify insists on these two labels, though no lookup needs them.
	f.reader.Metadata.DatabaseType, f.reader.Metadata.Description = e.kind, map[string]string{"en": e.kind}
	if err := f.reader.Verify(); err != nil {
		return fmt.Errorf("the file is damaged: %w", err)
	}
	return nil
}
