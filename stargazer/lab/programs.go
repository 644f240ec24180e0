package lab

import (
	"cmp"
	"net/http"
	"strings"
)

// program is how one piece of real server software answers by default.
type program struct {
	name       string // as its NodeInfo spells it
	robots     string // empty for no file
	nodeInfoAt string // empty for no NodeInfo
	schema     string // of its NodeInfo, where the path does not say; by default 2.0
	traits     trait
	protocols  string   // by default activitypub
	robotsTags []string // X-Robots-Tag lines on its documents
	apiVersion string   // the format of the instance API's version, if it poses as Mastodon
	apiRefusal int      // the status of what it does not serve under /api/; by default 404
	front      Front    // the proxy in its default installation

	servingStats *program // what Site.ServesStats turns it into

	// Only NewFediverse reads the rest.
	servers  int     // roughly, in the census of November 2025
	largest  float64 // in accounts
	prefix   string  // a subdomain that it often runs under
	versions string  // released one after another over History, on made-up dates
	setups   []Site  // ways to install it, each as likely as the next
}

type trait uint

const (
	apiV1          trait = 1 << iota // serves /api/v1/instance
	apiV2                            // serves /api/v2/instance
	peerList                         // serves /api/v1/instance/peers
	uriIsURL                         // version 1 gives a URL in place of the domain
	barsAPI                          // its robots.txt bars the instance API and the peer list
	barsNodeInfo                     // its robots.txt bars the well-known path
	restLink                         // its documents come with WordPress's Link header
	federationFlag                   // NodeInfo has metadata.federation.enabled
	quotedNumbers                    // counts are strings
	nullCounts                       // unknown counts are null rather than absent
	oneAccount                       // it reports one account, however many there are
	noActive                         // it does not report active accounts
	noPosts                          // it does not report posts
	noTitle                          // it does not report its title
	countsComments                   // it tells comments from posts

	mastodonAPI = apiV1 | apiV2 | peerList
)

const (
	allowAll    = "User-agent: *\nDisallow:\n"
	barTrainers = "User-agent: CCBot\nUser-agent: GPTBot\nDisallow: /\n\n"
)

// disallow writes a group that bars all crawlers from some paths.
func disallow(paths ...string) string {
	return "User-agent: *\nDisallow: " + strings.Join(paths, "\nDisallow: ") + "\n"
}

var (
	plain = &program{nodeInfoAt: NodeInfoPath}

	mastodon = &program{name: "mastodon", servers: 9600, largest: 15_000, prefix: "social", versions: "4.2.17 4.3.4 4.3.8 4.4.1 4.4.3 4.5.0",
		nodeInfoAt: NodeInfoPath, traits: mastodonAPI, robots: barTrainers + disallow("/api/v1/instance/domain_blocks", "/interact/")}
)

// programs has the software that most of the fediverse runs. Each robots.txt is
// ours: it has the real file's effect on a visit, and few of its other rules.
var programs = []*program{
	mastodon,
	{name: "hometown", servers: 110, largest: 900, prefix: "town", versions: "4.2.10+hometown-1.1.1 4.2.17+hometown-1.1.2",
		nodeInfoAt: NodeInfoPath, traits: mastodonAPI, robots: mastodon.robots},
	{name: "wordpress", servers: 4750, largest: 8, prefix: "blog", versions: "6.6.2 6.7.2 6.8.3",
		nodeInfoAt: "/wp-json/activitypub/1.0/nodeinfo", traits: restLink | countsComments, robotsTags: []string{"noindex"}, robots: disallow("/wp-admin/"),
		setups: []Site{{}, {}, {Folder: "/journal"}, {Folder: "/de"},
			{NodeInfoAt: "/wp-json/activitypub/1.0/nodeinfo/2.1"}, {NodeInfoAt: "/wp-json/nodeinfo/2.2"},
			{NodeInfoAt: "/index.php/wp-json/activitypub/1.0/nodeinfo"}, {NodeInfoAt: "/index.php?rest_route=/activitypub/1.0/nodeinfo"}}},
	{name: "ghost", servers: 2580, largest: 1, prefix: "news", versions: "6.0.10 6.3.1 6.6.0",
		nodeInfoAt: "/.ghost/activitypub/nodeinfo/2.1", traits: oneAccount | noActive | noPosts, robots: disallow("/email/", "/ghost/", "/r/")},
	{name: "peertube", servers: 1760, largest: 4000, prefix: "video", versions: "6.3.3 7.0.1 7.2.3 7.3.0",
		nodeInfoAt: "/nodeinfo/2.0.json", apiRefusal: http.StatusBadRequest, robots: allowAll},
	{name: "gotosocial", servers: 1710, largest: 40, prefix: "gts", versions: "0.18.3 0.19.1 0.20.0",
		nodeInfoAt: "/nodeinfo/2.1", traits: apiV1 | apiV2 | barsAPI | barsNodeInfo | noActive, apiRefusal: http.StatusUnauthorized,
		robotsTags: []string{"noindex, nofollow", "noai, noimageai"},
		robots:     barTrainers + disallow("/api/", "/.well-known/nodeinfo", "/nodeinfo/") + "Crawl-delay: 500\n",
		servingStats: &program{name: "gotosocial",
			nodeInfoAt: "/nodeinfo/2.1", traits: apiV1 | apiV2 | barsAPI | noActive, apiRefusal: http.StatusUnauthorized,
			robotsTags: []string{"nofollow, noarchive", "noai, noimageai"}, robots: barTrainers + disallow("/api/") + "Crawl-delay: 500\n"},
		setups: []Site{{}, {}, {}, {ServesStats: true}}},
	{name: "misskey", servers: 1270, largest: 12_000, prefix: "mi", versions: "2024.11.0 2025.2.1 2025.6.3 2025.10.0",
		nodeInfoAt: "/nodeinfo/2.1", traits: peerList | barsAPI | noActive | nullCounts, robots: disallow("/api")},
	{name: "pleroma", servers: 660, largest: 900, prefix: "pl", versions: "2.7.0 2.8.0 2.9.1",
		nodeInfoAt: "/nodeinfo/2.1.json", traits: mastodonAPI | uriIsURL | federationFlag, apiVersion: "2.7.2 (compatible; Pleroma %s)", robots: allowAll},
	{name: "akkoma", servers: 600, largest: 600, prefix: "fedi", versions: "3.13.3 3.15.2 3.16.0",
		nodeInfoAt: "/nodeinfo/2.1.json", traits: apiV1 | peerList | uriIsURL | federationFlag, apiVersion: "2.7.2 (compatible; Akkoma %s)", robots: allowAll},
	{name: "writefreely", servers: 840, largest: 1200, prefix: "write", versions: "0.15.1 0.16.0",
		nodeInfoAt: "/api/nodeinfo"},
	{name: "pixelfed", servers: 720, largest: 9000, prefix: "photos", versions: "0.12.3 0.12.5 0.12.6",
		nodeInfoAt: "/api/nodeinfo/2.0.json", traits: mastodonAPI | quotedNumbers, apiVersion: "3.5.3 (compatible; Pixelfed %s)", robots: disallow("/i/")},
	{name: "lemmy", servers: 560, largest: 14_000, prefix: "talk", versions: "0.19.8 0.19.11 0.19.13",
		nodeInfoAt: "/nodeinfo/2.1", traits: barsAPI | noTitle | countsComments, robots: disallow("/api") + "Crawl-delay: 60\n",
		setups: []Site{{}, {}, {}, {Front: Anubis}}},
	{name: "sharkey", servers: 530, largest: 2500, prefix: "notes", versions: "2024.11.2 2025.2.3 2025.4.4",
		nodeInfoAt: "/nodeinfo/2.1", traits: apiV1 | peerList | uriIsURL | noActive | nullCounts, apiVersion: "3.0.0 (compatible; Sharkey %s)", robots: allowAll},
	{name: "friendica", servers: 440, largest: 1500, prefix: "friends", versions: "2024.08 2024.12",
		nodeInfoAt: "/nodeinfo/2.2", traits: mastodonAPI | countsComments, protocols: "dfrn activitypub diaspora",
		apiVersion: "2.8.0 (compatible; Friendica %s)", robots: disallow("/admin/", "/search")},
	{name: "owncast", servers: 330, largest: 1, prefix: "live", versions: "0.1.3 0.2.3",
		nodeInfoAt: NodeInfoPath, traits: apiV1 | barsAPI | oneAccount, robots: disallow("/admin", "/api")},
	{name: "snac", servers: 290, largest: 12, prefix: "snac", versions: "2.68 2.75 2.83",
		nodeInfoAt: "/nodeinfo_2_0", traits: apiV1 | peerList | barsAPI | barsNodeInfo, apiVersion: "4.0.0 (not true; really snac/%s)", robots: disallow("/")},
	relay("activity-relay", 60, "2.0.7 2.0.9", "/nodeinfo/2.1"),
	relay("activityrelay", 60, "0.3.3 0.3.5", "/nodeinfo/2.0.json"),
	relay("aoderelay", 45, "0.3.116", "/nodeinfo/2.0.json"),
	relay("pub-relay", 10, "0.2.0", NodeInfoPath),
	relay("selective-relay", 5, "0.1.0", NodeInfoPath),
	relay("buzzrelay", 5, "0.1.0", "/nodeinfo/2.1"),
	{name: "gancio", servers: 220, largest: 80, prefix: "agenda", versions: "1.21.0 1.26.1 1.28.0",
		nodeInfoAt: "/.well-known/nodeinfo/2.1", traits: noActive, robots: allowAll},
	{name: "Mobilizon", servers: 110, largest: 2000, prefix: "events", versions: "5.1.0 5.1.5",
		nodeInfoAt: "/.well-known/nodeinfo/2.1", traits: noActive, robots: allowAll,
		setups: []Site{{}, {}, {}, {Front: ApacheSample}}},
	{name: "bookwyrm", servers: 120, largest: 5000, prefix: "books", versions: "0.8.4 0.8.5",
		nodeInfoAt: NodeInfoPath, traits: apiV1 | peerList, robots: disallow("/search") + "Crawl-delay: 10\n", front: Anubis,
		setups: []Site{{}, {}, {Front: NoFront}}},
	{name: "funkwhale", servers: 120, largest: 700, prefix: "audio", versions: "1.4.0 1.4.1",
		nodeInfoAt: "/api/v1/instance/nodeinfo/2.0", traits: noPosts},
	{name: "forgejo", servers: 90, largest: 400, prefix: "code", versions: "11.0.3 12.0.4 13.0.2",
		nodeInfoAt: "/api/v1/nodeinfo", schema: "2.1", traits: barsAPI | noTitle, robots: disallow("/api/")},
	{name: "gitea", servers: 20, largest: 400, prefix: "git", versions: "1.23.8 1.24.6 1.25.5",
		nodeInfoAt: "/api/v1/nodeinfo", schema: "2.1", traits: noTitle},
	{name: "piefed", servers: 60, largest: 3000, prefix: "pie", versions: "1.0.1 1.1.7 1.2.6",
		nodeInfoAt: "/nodeinfo/2.1", traits: apiV1, robots: disallow("/auth/")},
	{name: "mbin", servers: 25, largest: 3000, prefix: "mag", versions: "1.7.4 1.8.4",
		nodeInfoAt: "/nodeinfo/2.1.json", robots: disallow("/wp-admin/") + barTrainers + disallow("/login") + "Crawl-delay: 5\n"},
	{name: "NodeBB", servers: 50, largest: 14_000, prefix: "forum", versions: "4.8.0 4.8.1",
		nodeInfoAt: NodeInfoPath, traits: federationFlag | countsComments, robots: disallow("/admin/", "/compose"),
		setups: []Site{{}, {Folder: "/community"}, {NoFederation: true}}},
	{name: "discourse", largest: 3000, prefix: "forum", versions: "3.4.6 3.5.2",
		robots: disallow("/admin/", "/session")},
}

// relay is a program whose "accounts" are the servers that subscribe to it.
func relay(name string, servers int, versions, nodeInfoAt string) *program {
	return &program{name: name, servers: servers, largest: 800, prefix: "relay", versions: versions, nodeInfoAt: nodeInfoAt, traits: noPosts}
}

// has reports whether the program has any of the traits.
func (p *program) has(traits trait) bool { return p.traits&traits != 0 }

func (p *program) protocolNames() string { return cmp.Or(p.protocols, "activitypub") }

// barsLink reports whether its robots.txt bars the NodeInfo document only
// because that lies under /api/.
func (p *program) barsLink() bool { return p.has(barsAPI) && strings.HasPrefix(p.nodeInfoAt, "/api/") }

// listed reports whether a visit can describe a default installation.
func (p *program) listed() bool {
	return p.nodeInfoAt != "" && !p.has(barsNodeInfo) && !p.barsLink() && !p.front.barsUs()
}
