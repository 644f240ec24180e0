package main

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
)

// defaultKeyDir is empty for a user with no cache folder.
func defaultKeyDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "stargazer")
}

func (s *settings) counts() bool { return s.tapListen != "" || s.takesEvents() }

// ownHost is the host of the public page, which beside a fediverse server is that server's. It is empty if there is none.
func (s *settings) ownHost() stargazer.Host {
	host, _ := s.names().Parse(s.publicURL)
	return host
}

func (s *settings) takesEvents() bool { return s.eventsToken != "" && s.adminListen != "" }

func (s *settings) checkExchange() error {
	upstream, _ := url.Parse(s.tapUpstream)
	switch {
	case (s.tapListen == "") != (s.tapUpstream == ""):
		return usagef("the tap needs both --tap-listen and --tap-upstream")
	case s.tapUpstream != "" && (!isWebURL(s.tapUpstream) || strings.Trim(upstream.Path, "/") != ""):
		return usagef("--tap-upstream must look like http://127.0.0.1:3000, with no path: deliveries keep their own")
	case s.tapUpstream != "" && listensAt(s.tapListen, upstream):
		return usagef("--tap-upstream is the tap itself: give the fediverse server's own address")
	case s.counts() && s.keyDir == "":
		return usagef("this user has no cache folder for the day key: give --key-dir")
	case s.counts() && within(s.dir, s.keyDir):
		return usagef("the day key would be in %s, and so in every copy of the data: give a --key-dir outside --data", s.keyDir)
	}
	return nil
}

func listensAt(address string, u *url.URL) bool {
	host, port, _ := net.SplitHostPort(address)
	local := []string{"localhost", "127.0.0.1", "::1", "0.0.0.0", "::", ""}
	return port == u.Port() && (host == u.Hostname() || slices.Contains(local, host) && slices.Contains(local, u.Hostname()))
}

func within(outer, inner string) bool {
	relative, err := filepath.Rel(resolved(outer), resolved(inner))
	return err == nil && filepath.IsLocal(relative)
}

// resolved follows links in as much of a path as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// exchange returns the counter, and the tap if it is on.
func (s service) exchange() (*exchange.Counter, http.Handler, error) {
	counter, err := exchange.NewCounter(exchange.Config{
		Store: s.store.Reserved(), Clock: s.store.Clock(), Log: s.log, Names: s.settings.names(),
		KeyDir: s.settings.keyDir, Idle: !s.settings.counts(),
	})
	if err != nil && s.settings.counts() {
		return nil, nil, fmt.Errorf("%w; give a --key-dir that this user can write to", err)
	}
	if err != nil {
		s.log.Warn("old day keys may be left in --key-dir", "error", err)
	}
	if s.settings.eventsToken != "" && s.settings.adminListen == "" {
		s.log.Warn("POST /events is on the private side, which is off: give --admin-listen")
	}
	if s.settings.tapListen == "" {
		return counter, nil, nil
	}
	upstream, err := url.Parse(s.settings.tapUpstream)
	return counter, exchange.NewTap(counter, upstream), err
}
