package e2e

import (
	"encoding/binary"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

const soakNetwork = "127.0.0.0/24"

var outsideTheLab = netip.MustParseAddr("127.77.0.1")

// A contact is a connection as a server saw it.
type contact struct {
	at                  time.Time // when the kernel got its first bytes, which no load on the lab can shift
	host                string
	agent, method, path string // empty if no request came
}

// startsVisit counts the handshakes that a bad certificate ends, too.
func (c contact) startsVisit() bool {
	return c.path == stargazer.RobotsPath || strings.HasPrefix(c.host, "certificate-")
}

// A door is the lab's port for the soak. It logs every contact.
type door struct {
	*net.TCPListener
	t      testing.TB
	strays atomic.Int64 // connections to the same port outside the lab

	mu     sync.Mutex
	log    []*contact
	byPeer map[string]*contact
}

func openDoor(w *world) *door {
	inside, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	expect.NoError(w.t, err)
	raw, err := inside.SyscallConn()
	expect.NoError(w.t, err)
	expect.NoError(w.t, raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS_NEW, 1) }))
	expect.NoError(w.t, err)
	d := &door{TCPListener: inside, t: w.t, byPeer: map[string]*contact{}}
	w.StopLogging()
	w.Serve(d)

	outside, err := net.Listen("tcp", netip.AddrPortFrom(outsideTheLab, d.port()).String())
	expect.NoError(w.t, err)
	var listening sync.WaitGroup
	listening.Go(func() {
		for conn, err := outside.Accept(); err == nil; conn, err = outside.Accept() {
			d.strays.Add(1)
			_ = conn.Close()
		}
	})
	w.t.Cleanup(func() { _ = outside.Close(); listening.Wait() })
	return d
}

func (d *door) port() uint16 { return d.Addr().(*net.TCPAddr).AddrPort().Port() }

func (d *door) Accept() (net.Conn, error) {
	conn, err := d.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &watchedConn{conn, sync.OnceFunc(func() { d.note(conn) })}, nil
}

type watchedConn struct {
	net.Conn
	note func()
}

func (c *watchedConn) Read(p []byte) (int, error) {
	c.note()
	return c.Conn.Read(p)
}

var nameInHello = regexp.MustCompile(`[a-z0-9-]+\.test`)

// note peeks at the TLS greeting for its time and its host.
func (d *door) note(conn *net.TCPConn) {
	hello, control := make([]byte, 4096), make([]byte, 128)
	var n, controlBytes int
	raw, _ := conn.SyscallConn() // fails only for a nil connection
	if raw.Read(func(fd uintptr) bool {
		var err error
		n, controlBytes, _, _, err = unix.Recvmsg(int(fd), hello, control, unix.MSG_PEEK)
		return err != unix.EAGAIN
	}) != nil || n <= 0 {
		return // killed before it said anything
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlBytes])
	if err != nil || len(messages) != 1 {
		d.t.Errorf("the kernel gave no time of arrival: %v", err)
		return
	}
	stamp := messages[0].Data
	c := &contact{
		at:   time.Unix(int64(binary.NativeEndian.Uint64(stamp)), int64(binary.NativeEndian.Uint64(stamp[8:]))),
		host: string(nameInHello.Find(hello[:n])),
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.log, d.byPeer[conn.RemoteAddr().String()] = append(d.log, c), c
}

// logging adds each request to its contact.
func (d *door) logging(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		if c := d.byPeer[r.RemoteAddr]; c == nil || c.path != "" {
			d.t.Errorf("%s%s came on no connection of its own", r.Host, r.URL)
		} else {
			c.agent, c.method, c.path = r.UserAgent(), r.Method, r.URL.RequestURI()
		}
		d.mu.Unlock()
		site.ServeHTTP(w, r)
	})
}

// contacts returns the log, oldest first.
func (d *door) contacts() (contacts []contact) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.log {
		contacts = append(contacts, *c)
	}
	slices.SortFunc(contacts, func(a, b contact) int { return a.at.Compare(b.at) })
	return contacts
}

// lastVisitTo looks at any host if given none.
func (d *door) lastVisitTo(host string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range slices.Backward(d.log) {
		if c.startsVisit() && (host == "" || c.host == host) {
			return c.at
		}
	}
	return time.Time{}
}

func (d *door) lastVisit() time.Time { return d.lastVisitTo("") }

func (d *door) visitedSince(since time.Time, hosts ...string) bool {
	return !slices.ContainsFunc(hosts, func(host string) bool { return !d.lastVisitTo(host).After(since) })
}
