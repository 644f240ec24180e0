package e2e

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
)

const ownHost = "social.test"

// An account signs deliveries as Mastodon does, in draft-cavage form.
type account struct {
	t   *testing.T
	id  string
	key *rsa.PrivateKey
}

func newAccount(t *testing.T, id string) account {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	expect.NoError(t, err)
	return account{t, id, key}
}

func (a account) activityID(name string) string { return a.id + "/activities/" + name }

func (a account) activity(kind, name string) string {
	return fmt.Sprintf(`{"@context": "https://www.w3.org/ns/activitystreams", "id": %q, "type": %q, "actor": %q, "object": "https://%s/notes/1"}`,
		a.activityID(name), kind, a.id, ownHost)
}

func (a account) signed(path, body string) *http.Request {
	a.t.Helper()
	request, err := http.NewRequest(http.MethodPost, "http://"+ownHost+path, strings.NewReader(body))
	expect.NoError(a.t, err)
	sum := sha256.Sum256([]byte(body))
	date, digest := time.Now().UTC().Format(http.TimeFormat), "SHA-256="+base64.StdEncoding.EncodeToString(sum[:])
	sum = sha256.Sum256(fmt.Appendf(nil, "(request-target): post %s\nhost: %s\ndate: %s\ndigest: %s", path, ownHost, date, digest))
	signature, err := rsa.SignPKCS1v15(nil, a.key, crypto.SHA256, sum[:])
	expect.NoError(a.t, err)
	request.Header = http.Header{
		"Content-Type": {"application/activity+json"}, "Date": {date}, "Digest": {digest},
		"Signature": {fmt.Sprintf(`keyId="%s#main-key",algorithm="rsa-sha256",headers="(request-target) host date digest",signature=%q`,
			a.id, base64.StdEncoding.EncodeToString(signature))},
	}
	return request
}

// fedify is a real inbox that verifies signatures.
type fedify struct {
	*process
	url string
}

func (w *world) startFedify(known ...account) fedify {
	w.t.Helper()
	node := need.Program(w.t, "node")
	if _, err := os.Stat("testdata/node_modules/@fedify/fedify"); err != nil {
		need.Missing(w.t, "Fedify: run npm ci --ignore-scripts in e2e/testdata")
	}
	keys := map[string]string{}
	for _, a := range known {
		public, err := x509.MarshalPKIXPublicKey(a.key.Public())
		expect.NoError(w.t, err)
		keys[a.id] = string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))
	}
	content, err := json.Marshal(keys)
	expect.NoError(w.t, err)
	p := start(w.t, exec.Command(node, "testdata/inbox.js", w.file("keys.json", content)))
	port := regexp.MustCompile(`port (\d+)\n`)
	p.until("Fedify to listen", func() bool { return port.MatchString(p.stdout.String()) })
	return fedify{p, "http://127.0.0.1:" + port.FindStringSubmatch(p.stdout.String())[1]}
}

func (f fedify) awaitLine(line string) {
	f.t.Helper()
	f.until("Fedify to print "+line, func() bool { return strings.Contains(f.stdout.String(), line+"\n") })
}

// accepts makes a delivery that must arrive and verify.
func (f fedify) accepts(proxy *http.Client, from account, kind, path string) {
	f.t.Helper()
	name := rand.Text()
	if status := statusOf(proxy, from.signed(path, from.activity(kind, name))); status != http.StatusAccepted {
		f.t.Fatalf("%s to %s gives %d", kind, path, status)
	}
	f.awaitLine("verified " + from.activityID(name))
}
