package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
)

// One process, so that a kill leaves no worker.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	%s
	server {
		listen unix:%s;
		client_max_body_size 80m;
		location / { %s }
		%s
	}
}`

const caddyConfig = `{
	admin off
	auto_https off
}
http:// {
	bind unix/%s
	%s
	handle {
		respond 418
	}
}`

// startNginx runs the manual's blocks, and returns a client whose every request
// goes to them. What they do not match gets 418.
func startNginx(t *testing.T, s *service, server string) *http.Client {
	t.Helper()
	return startNginxWith(t, s, server, "return 418;")
}

// startNginxWith is given what to do with the other requests.
func startNginxWith(t *testing.T, s *service, server, others string) *http.Client {
	t.Helper()
	addresses := map[string]string{manualPublic: s.urlOf("public"), manualTap: s.urlOf("tap"), manualServer: server}
	block := func(start string) string { return manualBlock(t, guide, start, addresses) }
	dir, socket := proxyDir(t)
	config := fmt.Sprintf(nginxConfig, block("upstream"), socket, others, block("if"))
	return startProxy(t, dir, socket, config, "nginx", "-e", "stderr", "-p", dir, "-c")
}

// startCaddy is the same for Caddy.
func startCaddy(t *testing.T, s *service, server string) *http.Client {
	t.Helper()
	block := manualBlock(t, guide, "@delivery", map[string]string{manualPublic: s.urlOf("public"), manualTap: s.urlOf("tap"), manualServer: server})
	dir, socket := proxyDir(t)
	return startProxy(t, dir, socket, fmt.Sprintf(caddyConfig, socket, block), "caddy", "run", "--adapter", "caddyfile", "--config")
}

// proxyDir is shorter than t.TempDir, whose names are too long for a socket.
func proxyDir(t *testing.T) (dir, socket string) {
	t.Helper()
	dir, err := os.MkdirTemp("", "proxy")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir, filepath.Join(dir, "socket")
}

func startProxy(t *testing.T, dir, socket, config, program string, args ...string) *http.Client {
	t.Helper()
	file := filepath.Join(dir, "config")
	expect.NoError(t, os.WriteFile(file, []byte(config), 0o600))
	cmd := exec.Command(need.Program(t, program), append(args, file)...)
	cmd.Env = []string{"HOME=" + dir}
	proxy := &http.Client{Timeout: patience, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
	start(t, cmd).until(program+" to listen", func() bool { return getThrough(t, proxy, "/") != 0 })
	return proxy
}

func getThrough(t *testing.T, proxy *http.Client, path string) (status int) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, "http://"+ownHost+path, nil)
	expect.NoError(t, err)
	return statusOf(proxy, request)
}

func proxyTo(address string, transport http.RoundTripper) http.Handler {
	target, _ := url.Parse(address)
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target); r.Out.Host = r.In.Host }, Transport: transport, ErrorLog: log.New(io.Discard, "", 0),
	}
}
