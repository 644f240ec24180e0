package web

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// request is fetch with a method, and headers as pairs of name and value.
func (f fixture) request(method, path string, headers ...string) answer {
	f.Helper()
	request, err := http.NewRequest(method, f.server.URL+path, nil)
	if err != nil {
		f.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	response, err := f.server.Client().Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}
	return answer{status: response.StatusCode, header: response.Header, body: string(body), zipped: response.Uncompressed}
}

func exportPaths() (paths []string) {
	for _, resource := range (export.Edition{Exchange: true}).Package("", "").Resources {
		paths = append(paths, "/export/"+resource.Path)
	}
	return paths
}

func TestAPastDateKeepsItsBytesButForRemovals(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := countTraffic(t, db), serve(t, db)
		for _, host := range []stargazer.Host{"a.test", "b.test", "leaving.test"} {
			db.Visit(storetest.Described(host, 500))
			b.count(received(host, "Create", 2))
		}
		b.nextDay()
		before := map[string]string{}
		for _, path := range exportPaths() {
			before[path] = f.expect(path+"?at=2030-01-07", http.StatusOK)
		}
		db.Visit(storetest.Described("a.test", 600))
		db.Visit(stargazer.Report{Host: "b.test", Outcome: stargazer.Failed})
		db.Visit(storetest.Described("new.test", 700))
		b.count(received("new.test", "Like", 1))
		for range traffic.PrivateDays + 2 {
			b.nextDay()
		}
		for path, body := range before {
			if f.fetch(path+"?at=2030-01-07").body != body || f.fetch(path).body == body {
				t.Errorf("%s changed in the past, or not in the present", path)
			}
			if f.fetch(path+"?at=2099-01-01").body != f.fetch(path).body {
				t.Errorf("%s differs in the future", path)
			}
		}
		db.Must(db.Forget(t.Context(), "leaving.test"))
		for path, body := range before {
			if got := f.fetch(path + "?at=2030-01-07").body; got == body || strings.Contains(got, "leaving.test") {
				t.Errorf("%s still holds a server that left", path)
			}
		}
	})
}

func TestTheExchangeExportIsPublicOnBothSides(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, public := countTraffic(t, db), serve(t, db)
		db.Visit(storetest.Described("large.test", 500))
		db.Visit(storetest.Described("small.test", 5))
		b.count(received("large.test", "Create", 3), received("small.test", "Like", 2))
		b.nextDay()
		b.count(sent("large.test", 202, 2, 100), sent("large.test", 503, 1, 400), received("undescribed.test", "Like", 1))
		b.nextDay()
		b.count(received("large.test", "Like", 777))
		const header = "day,host,received,sent,failed,mean_duration_ms,accounts,accounts_lower_bound,day_accounts,day_accounts_lower_bound,capped," +
			"failed_no_answer,failed_refused,failed_gone,failed_rate_limited,failed_rejected,failed_server_error,day_mean_duration_ms,day_received_types,day_sent_types,partial\n"
		const firstDay, secondDay = `,,,,,,,,"{""Create"":3,""Like"":2}",,true` + "\n", `,200,"{""Like"":1}","{""Follow"":3}",true` + "\n"
		const first = "2030-01-07,large.test,3,,,,3,false,5,false,false" + firstDay + "2030-01-07,others,2,,,,2,true,5,false,false" + firstDay
		const second = "2030-01-08,large.test,0,3,1,200,0,false,1,false,false,0,0,0,0,0,1" + secondDay +
			"2030-01-08,others,1,0,0,,1,true,1,false,false,0,0,0,0,0,0" + secondDay
		for _, side := range []fixture{public, public.private()} {
			for at, want := range map[string]string{
				"": first + second, "2030-01-09": first + second, "2030-01-08T23:59:59Z": first, "2030-01-07": first, "2030-01-06": "",
			} {
				if got := side.expect("/export/exchange.csv?at="+at, http.StatusOK); got != header+want {
					t.Errorf("at %q:\n%s", at, got)
				}
			}
		}
	})
}

func TestTheDataPackageLeadsToItsFiles(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(24 * time.Hour)
	f := serve(t, db, func(c *Config) { c.DataLicense = "CC0-1.0" })
	body := f.expect("/export/datapackage.json?at=2030-01-07", http.StatusOK, `"licenses":[{"name":"CC0-1.0"}]`, "IP geolocation by DB-IP",
		`"version":"2030-01-07"`, `"primaryKey":["host","observed_at"]`, `{"name":"day","type":"date","description":"The day`)
	var described export.Package
	db.Must(json.Unmarshal([]byte(body), &described))
	if len(described.Resources) != 15 {
		t.Fatalf("%d resources", len(described.Resources))
	}
	for _, resource := range described.Resources {
		got := f.fetch("/export/" + resource.Path)
		const links = `<datapackage.json?at=2030-01-07>; rel="describedby", <https://db-ip.com>; rel="via"; title="IP geolocation by DB-IP under CC BY 4.0", ` +
			`<datapackage.json?at=2030-01-07>; rel="license"; title="CC0-1.0"`
		if !strings.HasPrefix(got.header.Get("Content-Type"), resource.MediaType) || got.header.Get("Link") != links {
			t.Errorf("%s: headers %v", resource.Path, got.header)
		}
		if got.zipped != (resource.Format != "Parquet") && got.body != "" {
			t.Errorf("%s: compressed %v", resource.Path, got.zipped)
		}
	}
	f.expect("/export/datapackage.json?at=2030-01-07T15:00:00.5%2B02:00", http.StatusOK, `"servers-2030-01-07T130000_5Z.csv"`)
	serve(t, db).lacks("/export/datapackage.json", `"licenses"`, "?at=")
}

func TestAPastFileIsSavedAndServedUnderTheNameThatItsPackageGives(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(48 * time.Hour)
	db.Visit(storetest.Described("later.test", 500))
	for at, date := range map[string]string{"2030-01-07": "-2030-01-07", "2030-01-07T15:04:05Z": "-2030-01-07T150405Z", "2099-01-01": ""} {
		for stem, extension := range map[string]string{"datapackage": ".json", "servers": ".csv", "visits": ".parquet"} {
			name := stem + date + extension
			byQuery, byName := f.fetch("/export/"+stem+extension+"?at="+at), f.fetch("/export/"+name)
			if byName.status != http.StatusOK || byName.body != byQuery.body {
				t.Errorf("%s gives %d, or other bytes than at=%s", name, byName.status, at)
			}
			for _, got := range []answer{byQuery, byName} {
				if saved := got.header.Get("Content-Disposition"); !strings.HasSuffix(saved, `filename="`+name+`"`) {
					t.Errorf("%s is saved as %s", name, saved)
				}
			}
		}
		f.expect("/export/datapackage"+date+".json", http.StatusOK, `"path":"servers`+date+`.csv"`)
	}
	f.expect("/export/servers-2030-01-07.csv?at=2030-01-08", http.StatusBadRequest, `"parameter":"at"`)
	for _, name := range []string{"servers-soon.csv", "datapackage-soon.json", "datapackage-2030-01-07.csv", "people-2030-01-07.csv"} {
		f.expect("/export/"+name, http.StatusNotFound)
	}
}
