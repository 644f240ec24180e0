package lab

import "strings"

// What a Fediverse is made from. Software and cities are real. Servers, titles,
// networks, CDNs, shares and release dates are made up.

type software struct {
	name        string
	share       int
	largest     float64 // in accounts
	prefix      string  // a subdomain that it often runs under
	instanceAPI bool
	hidesActive bool
	versions    []string // released one after another over History
}

var softwares = []*software{
	{"mastodon", 36, 15_000, "social", true, false, strings.Fields("4.2.17 4.3.4 4.3.8 4.4.1 4.4.3 4.5.0")},
	{"gotosocial", 9, 40, "gts", true, false, strings.Fields("0.17.4 0.18.3 0.19.1 0.20.0")},
	{"misskey", 7, 12_000, "mi", false, true, strings.Fields("2024.11.0 2025.2.1 2025.6.3 2025.10.0")},
	{"peertube", 7, 4000, "video", false, false, strings.Fields("6.3.3 7.0.1 7.2.3 7.3.0")},
	{"wordpress", 6, 8, "blog", false, false, strings.Fields("6.6.2 6.7.2 6.8.3")},
	{"lemmy", 5, 14_000, "talk", false, false, strings.Fields("0.19.8 0.19.11 0.19.13")},
	{"pixelfed", 5, 9000, "photos", true, false, strings.Fields("0.12.3 0.12.5 0.12.6")},
	{"pleroma", 4, 900, "pl", true, false, strings.Fields("2.7.0 2.8.0 2.9.1")},
	{"akkoma", 4, 600, "fedi", true, false, strings.Fields("3.13.3 3.15.2 3.16.0")},
	{"sharkey", 3, 2500, "notes", true, true, strings.Fields("2024.11.2 2025.2.3 2025.4.4")},
	{"writefreely", 3, 1200, "write", false, false, strings.Fields("0.15.1 0.16.0")},
	{"friendica", 2, 1500, "friends", true, false, strings.Fields("2024.08 2024.12")},
	{"bookwyrm", 2, 5000, "books", true, false, strings.Fields("0.7.4 0.7.5 0.8.1")},
	{"owncast", 2, 1, "live", false, false, strings.Fields("0.1.3 0.2.3")},
	{"funkwhale", 1, 700, "audio", false, false, strings.Fields("1.4.0 1.4.1")},
	{"mobilizon", 1, 2000, "events", false, true, strings.Fields("5.1.0 5.1.5")},
	{"gitea", 1, 400, "code", false, true, strings.Fields("1.23.8 1.24.6 1.25.5")},
}

type region struct {
	country, language string
	share             int
	cities            []string
	// A title is one of firstWords and one of lastWords, both separated by "|".
	// Without them it is in English.
	firstWords, lastWords string
}

var regions = []*region{
	{"DE", "de", 20, []string{"Berlin", "Frankfurt am Main", "Nuremberg"}, "Sternen|Nebel|Mond|Kometen|Nordlicht", "stube|garten|werkstatt|hafen|wiese"},
	{"US", "en", 20, []string{"Chicago", "Portland", "Dallas", "Newark"}, "", ""},
	{"FR", "fr", 11, []string{"Paris", "Lille", "Strasbourg"}, "Le Phare |L’Atelier |Le Jardin |La Cabane ", "des comètes|des brumes|de l’aube|des marées"},
	{"JP", "ja", 10, []string{"Tokyo", "Osaka", "Sapporo"}, "星空の|月夜の|流れ星の|朝霧の", "喫茶室|縁側|図書室|停留所"},
	{"FI", "en", 5, []string{"Helsinki", "Tampere"}, "", ""},
	{"GB", "en", 5, []string{"London", "Manchester"}, "", ""},
	{"NL", "nl", 4, []string{"Amsterdam", "Groningen"}, "Sterren|Maan|Nevel", "haven|tuin|zolder"},
	{"CA", "en", 3, []string{"Montréal", "Toronto"}, "", ""},
	{"BR", "pt", 3, []string{"São Paulo", "Recife"}, "Varanda |Farol |Quintal ", "das Estrelas|da Lua|dos Cometas"},
	{"ES", "es", 2, []string{"Madrid", "Valencia"}, "El Patio |El Faro |La Azotea ", "del Cometa|de la Niebla|del Alba"},
	{"KR", "ko", 2, []string{"Seoul", "Busan"}, "별빛 |달빛 |새벽 ", "다락방|정류장|마당"},
	{"AU", "en", 2, []string{"Sydney", "Melbourne"}, "", ""},
	{"UA", "uk", 2, []string{"Kyiv", "Lviv"}, "Зоряна |Місячна |Ранкова ", "пристань|майстерня|галявина"},
	{"TW", "zh", 2, []string{"Taipei"}, "星塵|月光|晨霧", "茶館|書房|碼頭"},
	{"SG", "en", 1, []string{"Singapore"}, "", ""},
	{"GR", "el", 1, []string{"Athens"}, "Αυλή |Φάρος ", "των Άστρων|της Αυγής"},
	{"IN", "hi", 1, []string{"Mumbai", "Bengaluru"}, "तारों का |चाँद का ", "आँगन|बगीचा"},
	{"EG", "ar", 1, []string{"Cairo"}, "مرفأ |حديقة ", "النجوم|القمر"},
	{"ZA", "en", 1, []string{"Cape Town"}, "", ""},
}

var international = []struct{ name, title string }{
	{"星空の縁側.test", "星空の縁側"},
	{"kometenbrücke.test", "Kometenbrücke"},
}

// firstASN starts the sixteen numbers that RFC 5398 keeps for documentation.
const firstASN = 64496

var (
	networks = []string{
		"Plain Hosting", "Sample Cloud", "Rented Racks", "Everyday Servers", "Example Broadband", "Placeholder Networks",
		"Modest Machines", "Notional Telecom", "Imagined Fibre", "Pretend University", "Stand-in Cooperative", "Specimen Cable",
	}
	cdns = []string{"Example CDN", "Example CDN", "Example CDN", "Sample Edge"}

	adjectives = strings.Fields(`Amber Drifting Quiet Misty Copper Wandering Sleepy Frosted Mossy Distant Velvet Paper
		Tidal Dusky Gentle Lunar Polar Woven Saffron Twinkling Rainy Humming Indigo Early`)
	nouns = strings.Fields(`Comet Nebula Lantern Orchard Harbour Meadow Quasar Teapot Attic Orbit Lagoon Zenith
		Burrow Almanac Canopy Sextant Porch Meteor Thicket Eclipse Workshop Atoll Parallax Kite`)
)
