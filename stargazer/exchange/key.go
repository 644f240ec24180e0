package exchange

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

const (
	keyBytes = 32
	// keyLifetime is how long a key may be in use, should a wrong clock keep its day from
	// ending. The tolerance lets an ordinary midnight come first.
	keyLifetime = 24*time.Hour + stargazer.ClockTolerance
)

// dayKey is one day's secret. It is not safe for concurrent use.
type dayKey struct {
	day    stargazer.Day
	made   time.Duration // by the steady clock, counting back through the earlier runs that used it
	secret []byte
	mac    hash.Hash
	tag    int64 // tells the digests of this key from those of another, without revealing it
}

// load takes the day's key from dir, or makes it. After an error the key still
// works, but a restart loses it.
func (k *dayKey) load(dir string) error {
	k.secret = make([]byte, keyBytes)
	_, _ = rand.Read(k.secret) // it never fails
	err := k.readOrCreate(k.fileIn(dir))
	k.mac = hmac.New(sha256.New, k.secret)
	k.tag = int64(k.digest("")) // no actor is empty
	if err != nil {
		return fmt.Errorf("keep the day key: %w", err)
	}
	return nil
}

// readOrCreate saves k's secret unless the file exists, and then adopts the file's
// secret. Processes that start together therefore end up with the same key.
func (k *dayKey) readOrCreate(file string) error {
	stored, err := os.ReadFile(file)
	if err == nil && len(stored) != keyBytes { // the file is damaged, so a new key serves for the rest of the day
		if err = os.Remove(file); err == nil {
			err = fs.ErrNotExist
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err := createAtomically(file, k.secret); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		stored, err = os.ReadFile(file)
	}
	if err == nil {
		copy(k.secret, stored)
		clear(stored)
	}
	return err
}

func createAtomically(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), file)
}

func (k *dayKey) digest(actor string) traffic.Digest {
	var sum [sha256.Size]byte
	k.mac.Reset()
	_, _ = io.WriteString(k.mac, actor) // a hash never fails
	return traffic.Digest(binary.BigEndian.Uint64(k.mac.Sum(sum[:0])))
}

func (k *dayKey) fileIn(dir string) string { return filepath.Join(dir, string(k.day)+".key") }

// destroy removes the key from memory and from dir. It spares a newer key that another
// process has put there. An idle counter has no secret to compare, and removes any.
func (k *dayKey) destroy(dir string) error {
	stored, err := os.ReadFile(k.fileIn(dir))
	if err == nil && (k.secret == nil || bytes.Equal(stored, k.secret)) {
		err = os.Remove(k.fileIn(dir))
	}
	clear(stored)
	clear(k.secret)
	if k.mac = nil; errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

var keyFile = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)\.key(\.\d+)?$`)

// destroyOldKeys keeps today's key. Just before midnight it also keeps tomorrow's,
// which another process may have begun to use.
func destroyOldKeys(dir string, now time.Time) error {
	today, soon := stargazer.DayOf(now), stargazer.DayOf(now.Add(stargazer.LongestStep))
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if name := keyFile.FindStringSubmatch(file.Name()); name != nil && name[1] != string(today) && name[1] != string(soon) {
			if failed := os.Remove(filepath.Join(dir, file.Name())); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}
