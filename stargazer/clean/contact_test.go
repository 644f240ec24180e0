package clean_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

var contacts = []string{
	"203.0.113.77", "203.0.113.77:8080", "203[.]0[.]113[.]77", "203-0-113-77", "192-0-2-7", "２０３．０．１１３．７７", "203.0.\u200b113.77",
	"2001:db8::1", "[2001:db8::7]:443", "2001:db8:0:1:2:3:4:5", "fe80::1%eth0", "::ffff:203.0.113.77",
	"+49 171 5550123", "+491715550123", "+1 (415) 555-0123", "(415) 555-0123", "415.555.0123", "415 555 2012", "0171/5550123",
	"06 39 98 12 34", "06.39.98.12.34", "555 0123", "０９０ー５５５０ー１２３４", "٠١٧١٥٥٥٠١٢٣", "+44 (0)20 7946 0123", "Tel. 55501",
	"jane@example.org", "@jane", "jane＠example．org", "jane\u200b@\u200dexample.org", "@ jane @ example.org",
	"jane at example dot org", "jane(at)example.org", "jane [at] example [dot] org", "jane_AT_example.org", "jane @ example.org",
	"jane at example.org", "jane@ example.org", "jane a\u200bt example d\u2060ot org", "jane （ａｔ） example.org", "jane { at } example . org",
	"janeATexampleDOTorg", "jane at gmail", "jane%40example.org", "jane arroba example punto org", "jane (ät) example (punkt) org",
	"jane chez example point org", "jane собака example точка org", "jane★example.org", "janeアットexampleドットorg", "https://example.org/jane",
	"jane_at_example_org", "jane at yahoo com", "jane at posteo de", "jane:matrix.org", "Jane at gmail.com", "Jane.Doe at example.org",
	"Jane (at) example.org", "Jane at example dot org",
}

func keptAt(accounts int64, software, version, title string) stargazer.Server {
	return stargazer.Server{Description: stargazer.Description{Software: software, Version: version, Title: title, Accounts: stargazer.CountOf(accounts)}}.Kept()
}

func TestEveryKindOfContactIsCutFromAllText(t *testing.T) {
	for _, contact := range contacts {
		got := keptAt(500, "owlpub "+contact, "4.4.3 "+contact, "Owls "+contact+" tonight")
		if got.Software != "owlpub" || got.Version != "4.4.3" || got.Title != "Owls tonight" {
			t.Errorf("%q leaves %q, %q, %q", contact, got.Software, got.Version, got.Title)
		}
		for _, accounts := range []int64{1, 500} {
			if got := keptAt(accounts, contact, contact, contact); got.Software+got.Version+got.Title != "" {
				t.Errorf("%q alone leaves %q, %q, %q", contact, got.Software, got.Version, got.Title)
			}
		}
	}
}

func TestOrdinaryTitlesStayWhole(t *testing.T) {
	for _, title := range []string{
		"Mastodon at CERN", "Social @ Uni Bremen", "Made at Home", "Class of 1999-2003", "Room 101", "Web 2.0", "2600",
		"C3 2024-12-27", "Node.js fans", "mastodon.social", "std::vector", "Fedi :: Town", "Cafe::Beef", "C++", "LGBTQ+ 2020-2024",
		"Hackers at Node.js", "Mastodon at example.org", "Social @ example.org", "Camp (1999 - 2003)", "Since 01.02.2003", "Open 10:00:00",
		"1 000 000 owls", "Misskey 2024.11.0", "NeoDB 0.11.4.8", "Owls v1.2.3.4", "Call 2024", "Elm Street 12 Club", "Radio 98.5",
		"ようこそ。雑談/ゲーム", "Ｏｗｌｓ（登録開放中）", "Pride 🏳️\u200d🌈", "می\u200cخواهم", "social.example.at", "Look at this. Social too",
		"Math at uni.example", "Queer @ social.example", "ようこそ★example.jp", "example.at | Mastodon.Tirol", "Bienvenue chez Example.org",
		"Tech #example.org", "Amiga 500/1200/4000", "Radio 101.1 / 98.7 FM", "Graz (AT) Social", "Node.js/Deno developers",
	} {
		if got := clean.Title(title); got != title {
			t.Errorf("%q is kept as %q", title, got)
		}
	}
}

func TestCuttingAndClippingFormNoNewContact(t *testing.T) {
	padding := strings.Repeat("x", 80)
	for title, want := range map[string]string{
		"Owls jane at 203.0.113.77 example.org":                                     "Owls",
		"Owls 555 @ann 0123":                                                        "Owls",
		padding + " jane at example.orgx":                                           padding,
		"Home box 203.0.113.77, call +49 171 555012":                                "Home box",
		"Owls " + strings.Repeat("a at ", 20) + "@x" + strings.Repeat(" b.org", 20): "",
	} {
		if got := clean.Title(title); got != want {
			t.Errorf("%q is kept as %q, want %q", title, got, want)
		}
	}
}

// checkSettled fails unless all that is kept of text is short, valid and kept again.
func checkSettled(t interface{ Fatalf(string, ...any) }, text string) {
	for _, accounts := range []int64{1, 500} {
		once := keptAt(accounts, text, text, text)
		if twice := once.Kept(); twice != once {
			t.Fatalf("%q is kept as %+v and then as %+v", text, once.Description, twice.Description)
		}
		for _, field := range []struct {
			kept  string
			limit int
		}{{once.Software, 40}, {once.Version, 80}, {once.Title, 100}} {
			if !utf8.ValidString(field.kept) || utf8.RuneCountInString(field.kept) > field.limit || strings.Contains(field.kept, "https://") {
				t.Fatalf("%q is kept as %q", text, field.kept)
			}
		}
	}
}

func TestKeepingTwiceChangesNothing(t *testing.T) {
	pieces := append(strings.Split("4.4.3|2024.03|20240523|1|555|-|+|.|:|(|)| | | at | dot |@|jane|example.org|glitch|rc|v|mastodon| (compatible; |Akkoma |elm street|\u200b|İ|\xff|"+strings.Repeat("x", 35), "|"), contacts[:20]...)
	texts := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14)
	for seed := range 1000 {
		checkSettled(t, strings.Join(texts.Example(seed), ""))
	}
}

func TestAContactAmongOrdinaryWordsNeverSurvives(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("Owls night - | 🦉 2024 Room @ann 夜 (open)")), 0, 25)
	for seed := range 500 {
		title := strings.Join(words.Example(seed), " ") + " " + contacts[seed%len(contacts)] + " " + strings.Join(words.Example(-seed), " ")
		got := clean.Title(title)
		for _, secret := range []string{"jane", "113", "555", "db8"} {
			if strings.Contains(got, secret) {
				t.Fatalf("%q is kept as %q", title, got)
			}
		}
	}
}

func FuzzKept(f *testing.F) {
	for _, contact := range contacts {
		f.Add("4.4.3-rc.1+glitch " + contact)
	}
	f.Add("2.7.2 (compatible; Akkoma 3.10.4-0-gebfb617)")
	f.Fuzz(func(t *testing.T, text string) { checkSettled(t, text) })
}

func BenchmarkKeptOfHugeText(b *testing.B) {
	text := strings.Repeat("a at 1.2 ", 500_000)
	for b.Loop() {
		keptAt(500, text, text, text)
	}
}
