package main

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
)

// world is the census. It is the crawler's visitor.
type world struct {
	servers map[stargazer.Host]stargazer.Server
	lists   map[stargazer.Host][]stargazer.Host
	active  int64 // over servers that are not suspect
	// With refusals, the programs that keep out by default do so, and half of the dead names are not in DNS.
	refusals bool
}

func readWorld(census, listsDir string) (*world, error) {
	w := &world{servers: map[stargazer.Host]stargazer.Server{}, lists: map[stargazer.Host][]stargazer.Host{}}
	if err := unpack(census, w.readServers); err != nil {
		return nil, fmt.Errorf("-population: %w", err)
	}
	files, _ := filepath.Glob(filepath.Join(listsDir, "*.json.gz"))
	for _, file := range files {
		owner := stargazer.Host(strings.TrimSuffix(filepath.Base(file), ".json.gz"))
		if err := unpack(file, func(r io.Reader) error { return w.readList(owner, r) }); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return w, nil
}

func unpack(name string, read func(io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if !strings.HasSuffix(name, ".gz") {
		return read(file)
	}
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return read(unpacked)
}

func (w *world) readServers(r io.Reader) error {
	table := csv.NewReader(r)
	table.Comma, table.LazyQuotes = '\t', true
	rows, err := table.ReadAll()
	if err != nil {
		return err
	}
	if want := "host software accounts monthly_active posts peer_count"; len(rows) == 0 || !strings.HasPrefix(strings.Join(rows[0], " "), want) {
		return fmt.Errorf("the census must start with the columns %s", want)
	}
	count := func(cell string) stargazer.Count {
		n, err := strconv.ParseInt(cell, 10, 64)
		return stargazer.Count{N: max(n, 0), Known: err == nil && n >= 0}
	}
	for _, row := range rows[1:] {
		host, err := stargazer.Names{}.Parse(row[0])
		if _, twice := w.servers[host]; err != nil || twice {
			continue
		}
		server := stargazer.Server{Host: host, Description: stargazer.Description{
			Software: row[1], Accounts: count(row[2]), MonthlyActive: count(row[3]), Posts: count(row[4]), PeerCount: count(row[5]),
		}}
		if column := slices.Index(rows[0], "version"); column >= 0 {
			server.Version = row[column]
		}
		server.Suspicion, _ = stargazer.Trust{}.Weigh(stargazer.Server{}, server)
		w.servers[host] = server
		w.active += w.activeOn(host)
	}
	return nil
}

func (w *world) activeOn(host stargazer.Host) int64 {
	if server := w.servers[host]; !server.Suspect() {
		return server.MonthlyActive.N
	}
	return 0
}

func (w *world) readList(owner stargazer.Host, r io.Reader) error {
	seen := map[stargazer.Host]bool{owner: true}
	for name, err := range nodeinfo.Peers(r) {
		if err != nil {
			return err
		}
		if host, err := (stargazer.Names{}).Parse(name); err == nil && !seen[host] {
			seen[host], w.lists[owner] = true, append(w.lists[owner], host)
		}
	}
	return nil
}

func (w *world) longestList() (longest stargazer.Host) {
	for owner, list := range w.lists {
		if len(list) > len(w.lists[longest]) {
			longest = owner
		}
	}
	return longest
}

// inOrder returns the world with each of its lists rearranged.
func (w *world) inOrder(arrange func([]stargazer.Host)) *world {
	changed := &world{servers: w.servers, active: w.active, refusals: w.refusals, lists: map[stargazer.Host][]stargazer.Host{}}
	for owner, list := range w.lists {
		changed.lists[owner] = slices.Clone(list)
		arrange(changed.lists[owner])
	}
	return changed
}

func (w *world) keepsOut(host stargazer.Host) bool {
	software := w.servers[host].Software
	return w.refusals && (software == "gotosocial" || software == "snac")
}

// LookUp makes up an address for every name. It is never dialled.
func (w *world) LookUp(_ context.Context, host stargazer.Host) ([]netip.Addr, error) {
	sum := sha256.Sum256([]byte(host))
	if _, live := w.servers[host]; w.refusals && !live && sum[3]%2 == 0 {
		return nil, stargazer.ErrNoSuchName
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, sum[0], sum[1], sum[2]})}, nil
}

func (w *world) Visit(_ context.Context, plan stargazer.Plan) stargazer.Report {
	server, live := w.servers[plan.Host]
	if !live {
		return stargazer.Report{Host: plan.Host, Outcome: stargazer.Failed}
	}
	if w.keepsOut(plan.Host) {
		return stargazer.Report{Host: plan.Host, Outcome: stargazer.KeptOut}
	}
	return stargazer.Report{Host: plan.Host, Outcome: stargazer.Described, Description: server.Description, Peers: w.lists[plan.Host]}
}
