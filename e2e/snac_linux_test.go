package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer/store/storetest"
)

// snac is a real server with one account, named canary.
type snac struct {
	t                  *testing.T
	program, host, dir string
	url, log           string
	caFile             string
	env                []string
	server             *process
}

// tunnelTo starts a proxy that leads every connection to the lab, so that a program needs no DNS to find it.
func tunnelTo(t *testing.T, w *world) (url string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, _ *http.Request) {
		lab, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", w.Port()))
		if err != nil {
			return
		}
		defer lab.Close()
		client, _, err := http.NewResponseController(answer).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(lab, client); _ = lab.Close() }()
		_, _ = io.Copy(client, lab)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func newSnac(t *testing.T, w *world, host string) *snac {
	listener, err := net.Listen("tcp", "127.0.0.1:0") // snac cannot be told to choose a port.
	expect.NoError(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	expect.NoError(t, listener.Close())
	proxy := tunnelTo(t, w)
	s := &snac{
		t: t, program: need.Program(t, "snac"), host: host, dir: filepath.Join(t.TempDir(), "data"), url: "http://127.0.0.1:" + port,
		log: w.file("log", nil), caFile: w.file("ca.pem", w.CAPEM()), env: []string{"PATH=" + os.Getenv("PATH"), "https_proxy=" + proxy, "http_proxy=" + proxy},
	}
	s.run("127.0.0.1\n"+port+"\n"+host+"\n\n\n", "init").succeeds()
	s.run("", "adduser", "canary").succeeds()
	s.server = s.run("", "httpd")
	s.server.until("snac to listen", func() bool {
		request, _ := http.NewRequest(http.MethodGet, s.url, nil)
		return statusOf(client, request) != 0
	})
	return s
}

// run starts a command of snac's. libcurl reads only the system's certificates, so it gets a view in which those are the lab's.
func (s *snac) run(input, command string, args ...string) *process {
	const script = `mount --bind "$1" /etc/ssl/certs/ca-certificates.crt && log=$2 && shift 2 && exec "$@" 2>>"$log"`
	cmd := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, "sh", s.caFile, s.log, s.program, command, s.dir}, args...)...)
	cmd.Env, cmd.Stdin = s.env, strings.NewReader(input)
	return start(s.t, cmd)
}

func (s *snac) actor() string { return "https://" + s.host + "/canary" }

// attempts counts the deliveries to a host in its log.
func (s *snac) attempts(host string) int {
	lines, err := os.ReadFile(s.log)
	expect.NoError(s.t, err)
	return strings.Count(string(lines), "sent to inbox https://"+host+"/") + strings.Count(string(lines), "post_message to actor https://"+host+"/")
}

// readsLog runs the guide's command, with a stand-in for journalctl that follows a file.
func (w *world) readsLog(t *testing.T, s *service, file string) *process {
	binary, err := build()
	expect.NoError(t, err)
	standIns := fmt.Sprintf(`journalctl() { exec tail --follow --pid=$$ --lines=+1 '%s'; }; stargazer() { exec '%s' "$@"; }; `, file, binary)
	cmd := exec.Command("sh", "-c", standIns+manualBlock(t, guide, "journalctl", map[string]string{manualPrivate: s.url}))
	cmd.Env = append(slices.Clip(w.env), "PATH="+os.Getenv("PATH"))
	return start(t, cmd)
}

func TestBesideARealSnacTheAdminLearnsWhichPartnerFailsAndWhy(t *testing.T) {
	t.Parallel()
	var told transcript
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&told, r.Body) }))
	defer chat.Close()
	w := newWorld(t, storetest.SQLite)
	ours, theirs := newSnac(t, w, ownHost), newSnac(t, w, "friend.test")

	const anyPort = "127.0.0.1:0"
	settings := manualBlock(t, guide, "STARGAZER_", map[string]string{manualServer: ours.url, manualTap: anyPort, manualPrivate: anyPort, manualPublic: anyPort})
	w.env = append(w.env, strings.Fields(strings.NewReplacer("=TOKEN", "="+eventsToken, "social.example", ownHost).Replace(settings))...)
	s := &service{process: w.run("serve", "--notify-url", chat.URL, "--pace", "20ms", "--lab", w.Network().String(), "--lab-port", fmt.Sprint(w.Port()), "--resolver", w.Resolver().String())}
	s.url = s.urlOf("private")
	nginx := startNginxWith(t, s, ours.url, "proxy_pass "+ours.url+"; proxy_set_header Host $host;")
	w.Handle(ownHost, proxyTo("http://"+ownHost, nginx.Transport))
	w.Handle(theirs.host, proxyTo(theirs.url, nil))
	reader := w.readsLog(t, s, ours.log)

	theirs.run("", "follow", "canary", ours.actor()).succeeds()
	ours.run("", "follow", "canary", theirs.actor()).succeeds()
	s.until("both follows to be accepted", func() bool { return ours.attempts(theirs.host) == 2 && theirs.attempts(ownHost) == 2 })
	s.today(4)
	ours.run("", "note", "canary", "Hello").succeeds()
	s.until("the note, and snac's copy to itself", func() bool { return ours.attempts(theirs.host) > 2 && ours.attempts(ownHost) > 0 })
	expect.Contains(t, "the first screen", s.page("/stargazing"), "We see nothing wrong.")

	theirs.server.kill()
	for i := range 10 {
		ours.run("", "note", "canary", fmt.Sprint("Are you there? ", i)).succeeds()
	}
	const cause = "it answers with a server error (5xx)"
	s.until("the notice", func() bool { return strings.Contains(told.String(), cause) })
	expect.Contains(t, "the notice", told.String(), "Most deliveries to friend.test have failed")
	expect.Contains(t, "the first screen", s.page("/stargazing"), "Deliveries to friend.test are failing.", cause)
	expect.Contains(t, "the partners", s.page("/partners"), ">1 partner<", "friend.test", cause)
	s.until("the counts to equal the logs", func() bool {
		return strings.Contains(s.page("/api/v1/partners"), fmt.Sprintf(`"total":{"received":%d,"refused":0,"sent":%d,`, theirs.attempts(ownHost), ours.attempts(theirs.host)))
	})
	expect.Equal(t, "visits to our own server", w.visits(ownHost), 0)
	expect.Contains(t, "what read-log said", reader.output(), "of=snac")
	lacks(t, "the logs and the database", reader.output()+s.output()+w.stored(), "canary", "Hello")
}
