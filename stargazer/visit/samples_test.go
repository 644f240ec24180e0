package visit

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(need.Samples(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func eachSample(t *testing.T, folder string, test func(t *testing.T, name, text string)) {
	files, err := os.ReadDir(filepath.Join(need.Samples(t), "corpus", folder))
	if err != nil || len(files) == 0 {
		t.Fatalf("no samples in %s: %v", folder, err)
	}
	for _, file := range files {
		name := path.Join(folder, file.Name())
		t.Run(name, func(t *testing.T) { test(t, name, sample(t, "corpus/"+name)) })
	}
}

func TestSampleRobotsCases(t *testing.T) {
	var cases []struct {
		Name, Robots, Path string
		Allowed            bool
	}
	if err := json.Unmarshal([]byte(sample(t, "robots-cases.json")), &cases); err != nil || len(cases) < 70 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		expect.Equal(t, c.Name, robots.Parse([]byte(c.Robots)).Allows(c.Path), c.Allowed)
	}
}

func TestSampleDescriptions(t *testing.T) {
	rows := map[string]string{}
	for line := range strings.SplitSeq(sample(t, "corpus/expected.tsv"), "\n") {
		name, row, _ := strings.Cut(line, "\t")
		rows[name] = row
	}
	for folder, at := range map[string]string{"nodeinfo": linked, "instance-v2": v2, "instance-v1": v1} {
		eachSample(t, folder, func(t *testing.T, name, text string) {
			site := routes{v2: status(404), v1: status(404)}
			if site[at] = body(text); at != linked {
				site[wellKnown] = status(404)
			}
			w := newWorld(t, site)
			if strings.HasPrefix(name, "nodeinfo/akkoma-3.5.0") {
				w.expect(stargazer.KeptOut, wholeVisit[:3]...)
				w.Handle(host, routes{v2: status(404), linked: body(regexp.MustCompile(`"private": ?true`).ReplaceAllString(text, `"private":false`))})
			}
			report := w.visit()
			expect.Equal(t, "outcome", report.Outcome, stargazer.Described)
			expect.Equal(t, "CANARY", strings.Contains(strings.ToUpper(fmt.Sprintf("%+v", report)), "CANARY"), false)
			read := report.Description
			// As a large server's, since a small one's version is cut down to its release.
			kept := stargazer.Server{Description: stargazer.Description{Software: read.Software, Version: read.Version, Accounts: stargazer.CountOf(stargazer.SmallBelow)}}.Kept()
			row := []string{kept.Software, kept.Version}
			for _, value := range []json.Marshaler{read.Accounts, read.MonthlyActive, read.Posts, read.OpenRegistrations} {
				cell, _ := value.MarshalJSON()
				row = append(row, strings.TrimPrefix(string(cell), "null"))
			}
			expect.Equal(t, "row", strings.Join(row, "\t"), rows[name])
		})
	}
}

func TestSampleWellKnownDocuments(t *testing.T) {
	hrefs := regexp.MustCompile(`"(http[^"]+/nodeinfo(?:/[^"]*)?)"`)
	eachSample(t, "wellknown", func(t *testing.T, _, text string) {
		found := hrefs.FindAllStringSubmatch(strings.ReplaceAll(text, `\/`, "/"), -1)
		highest, err := url.Parse(found[len(found)-1][1])
		if err != nil {
			t.Fatal(err)
		}
		w := newWorld(t, routes{wellKnown: body(text)})
		w.expect(stargazer.PointsElsewhere, robotsPath, wellKnown)
		w.Handle(host, routes{wellKnown: body(strings.ReplaceAll(text, highest.Host, host)), highest.Path: body(nodeInfoJSON)})
		w.expect(stargazer.Described, robotsPath, wellKnown, highest.Path, v2, peers)
	})
}

func TestSampleRobotsFiles(t *testing.T) {
	eachSample(t, "robots", func(t *testing.T, name, text string) {
		w := newWorld(t, routes{robotsPath: body(text)})
		if strings.Contains(name, "unfathomably") {
			w.expect(stargazer.KeptOut, robotsPath)
		} else {
			w.expect(stargazer.Described, wholeVisit...)
		}
	})
}
