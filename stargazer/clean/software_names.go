package clean

import "strings"

// knownPrograms are the names that programs give in NodeInfo, in lower case. A
// name of one plain word is kept without being listed here, but not when more
// text follows it.
var knownPrograms = func() map[string]bool {
	known := setOf(`activity-pub-relay activity-relay activitypods activitypub-rails activityrelay akkoma aoderelay
		areionskey betula birdsitelive bonfire bookwyrm bovine bridgy-fed buzzrelay calckey castopod catodon cattle-grid
		ccworld-ap-bridge ccworld-ap-relay cherrypick diaspora discourse ditto django-activitypub dolphin drupal elgg
		emissary fedibird fedipage firefish flohmarkt forgejo forte foundkey friendica funkwhale gancio gathio
		gharab-tzereq ghost gitea glitch-soc gnusocial goblog gotosocial guppe hackerspub hatsu hollo hometown honk
		hubzilla ibis iceshrimp iceshrimp.net kbin kmyblue ktistec lemmy loops lotide mammuthus manyfold mastodon mbin
		meisskey micro.blog microblog.pub microblogpub microdotblog misskey mitra mobilizon neodb nexkey nodebb owl-blogs
		owncast pawkey peertube pelican-activitypub piefed pixelfed pleroma plume postmarks pub-relay selective-relay
		sharkey smithereen snac socialhome sutty-distributed-press takahe takahē tootik tvmarks vernissage versia-server
		wafrn wildebeest wordpress writefreely yoiyami yojo-art μpub`)
	for _, name := range []string{"gnu social", "guppe groups", "open streaming platform", "openlink virtuoso", "single file activitypub"} {
		known[name] = true
	}
	return known
}()

// IsKnownProgram reports whether a name is that of a fediverse program.
func IsKnownProgram(name string) bool { return knownPrograms[name] }

// An unknown name with more letters or digits than this could spell out an address.
const (
	longestPlainName  = 16
	mostDigitsInAName = 3
)

// Software returns a program's name in lower case, without contact details.
func Software(name string) string {
	if knownPrograms[name] {
		return name
	}
	return cleanText(name, maxSoftware, func(text string) string { return strings.ToLower(cutAll(text, softwareContacts)) })
}

// HarmlessSoftware returns the known program with which a name starts, or else
// the name if it is one plain word, so that new programs can still be counted.
func HarmlessSoftware(name string) string {
	for end := min(len(name), maxSoftware); end > 0; end-- {
		if !startsWithAlnum(name[end:]) && knownPrograms[name[:end]] {
			return name[:end]
		}
	}
	digits := countDigits(name)
	if len(name) > longestPlainName || digits > mostDigitsInAName || digits == len(name) {
		return ""
	}
	for at := range len(name) {
		if !startsWithAlnum(name[at:]) {
			return ""
		}
	}
	return name
}
