package lab

import "strings"

// Where the servers of a Fediverse are, and what they are called. Cities are
// real. Servers, titles, networks, CDNs and shares are made up.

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
