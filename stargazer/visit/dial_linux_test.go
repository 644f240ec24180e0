package visit

import (
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

var deadAddress = netip.MustParseAddr("127.0.0.2")

// refuse holds the lab's port on deadAddress without listening.
func (w *world) refuse() (socket int) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: deadAddress.As4(), Port: int(w.Port())}); err != nil {
		w.t.Fatal(err)
	}
	return socket
}

// silence fills a listener's queue, after which Linux drops further attempts.
func (w *world) silence() {
	if err := syscall.Listen(w.refuse(), 0); err != nil {
		w.t.Fatal(err)
	}
	for range 16 {
		conn, err := net.DialTimeout("tcp", netip.AddrPortFrom(deadAddress, w.Port()).String(), 500*time.Millisecond)
		if err != nil {
			return
		}
		w.t.Cleanup(func() { _ = conn.Close() })
	}
	w.t.Skip("this kernel accepts connections past a full queue")
}

func TestRefusedConnectionIsAFailure(t *testing.T) {
	w := newWorld(t, routes{})
	w.refuse()
	w.plan.Addresses = []netip.Addr{deadAddress}
	expect.Equal(t, "reason", w.expect(stargazer.Failed).Reason, string(errRefused))
}

func TestSilenceIsUnreachable(t *testing.T) {
	w := newWorld(t, routes{})
	w.silence()
	w.config.RequestTimeout = 100 * time.Millisecond
	w.plan.Addresses = []netip.Addr{deadAddress}
	w.plan.Memory = stargazer.Memory{RobotsRefused: true, BarredPath: linked}
	expect.Equal(t, "memory", w.expect(stargazer.Unreachable).Memory, stargazer.Memory{RobotsRefused: true, BarredPath: linked})
}

func TestSilentAddressLeavesTimeForTheNext(t *testing.T) {
	w := newWorld(t, routes{})
	w.silence()
	w.config.RequestTimeout = 5 * time.Second
	w.config.Locate = func(address netip.Addr, _ http.Header) stargazer.Location {
		expect.Equal(t, "address", address, loopback)
		return stargazer.Location{}
	}
	w.plan.Addresses = []netip.Addr{deadAddress, loopback}
	w.expect(stargazer.Described, wholeVisit...)
}
