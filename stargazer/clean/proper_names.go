package clean

import "strings"

// properNames holds the programs that are not written with just a capital first letter.
var properNames = func() map[string]string {
	names := map[string]string{
		"bridgy-fed": "Bridgy Fed", "gnusocial": "GNU social", "gnu social": "GNU social", "guppe groups": "Guppe Groups", "hackerspub": "Hackers’ Pub",
		"microdotblog": "Micro.blog", "open streaming platform": "Open Streaming Platform", "openlink virtuoso": "OpenLink Virtuoso", "takahe": "Takahē",
	}
	for name := range strings.FieldsSeq(`ActivityPods ActivityRelay AodeRelay BirdsiteLIVE BookWyrm CherryPick diaspora FoundKey glitch-soc GoBlog
		GoToSocial honk Iceshrimp.NET kbin kmyblue lotide microblog.pub microblogpub NeoDB NodeBB PeerTube PieFed snac tootik WordPress WriteFreely μpub`) {
		names[strings.ToLower(name)] = name
	}
	return names
}()

// ProperName writes a known program's name as its makers do. Any other stays as it is.
func ProperName(software string) string {
	if name, listed := properNames[software]; listed {
		return name
	}
	if knownPrograms[software] && !strings.ContainsAny(software, "- ") {
		return strings.ToUpper(software[:1]) + software[1:]
	}
	return software
}
