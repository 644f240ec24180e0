package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/web/internal/request"
)

// contract holds real answers to the description that the site serves.
type contract struct {
	fixture
	*openapi3.T
	met map[*openapi3.SchemaRef]bool // the properties that some answer had
}

// fieldsOf returns the properties that a schema gives a value.
func fieldsOf(schema *openapi3.Schema, value any) openapi3.Schemas {
	fields := openapi3.Schemas{}
	maps.Copy(fields, schema.Properties)
	for _, part := range slices.Concat(schema.AllOf, schema.OneOf) {
		if part.Value.VisitJSON(value) == nil {
			maps.Copy(fields, fieldsOf(part.Value, value))
		}
	}
	return fields
}

// walk finds the fields that are not described. The schemas themselves allow
// them, so that clients survive an addition.
func (c contract) walk(place string, schema *openapi3.Schema, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			c.walk(place, schema.Items.Value, item)
		}
	case map[string]any:
		fields := fieldsOf(schema, value)
		for name, inner := range value {
			if field := fields[name]; field != nil {
				c.met[field] = true
				c.walk(place+" "+name, field.Value, inner)
			} else if len(fields) > 0 {
				c.Errorf("%s: %s is not described", place, name)
			}
		}
	}
}

func (c contract) holds(route, path string, status int, headers ...string) answer {
	c.Helper()
	got, described := c.request(http.MethodGet, path, headers...), c.Paths.Value(route).Get.Responses.Status(status)
	if got.status != status || described == nil {
		c.Fatalf("%s: status %d, want %d, described %v: %.300s", path, got.status, status, described != nil, got.body)
	}
	for name := range described.Value.Headers {
		if got.header.Get(name) == "" {
			c.Errorf("%s lacks the header %s", path, name)
		}
	}
	mediaType, _, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
	switch content := described.Value.Content[mediaType]; {
	case content == nil && got.body != "":
		c.Errorf("%s: %s is not described", path, mediaType)
	case mediaType == "application/json":
		var value any
		err := json.Unmarshal([]byte(got.body), &value)
		if err == nil {
			err = content.Schema.Value.VisitJSON(value, openapi3.EnableFormatValidation())
		}
		if err != nil {
			c.Fatalf("%s: %v", path, err)
		}
		c.walk(path, content.Schema.Value, value)
	}
	return got
}

// tryParameters sends each described value, and compares the names with those
// that the route offers when it refuses an unknown one.
func (c contract) tryParameters(route string) {
	path, examples, names := route, url.Values{}, []string{}
	parameters := c.Paths.Value(route).Get.Parameters
	for _, ref := range parameters {
		if p := ref.Value; p.In == openapi3.ParameterInPath {
			path = strings.Replace(path, "{"+p.Name+"}", fmt.Sprint(p.Example), 1)
		} else {
			examples.Set(p.Name, fmt.Sprint(p.Example))
			names = append(names, p.Name)
		}
	}
	c.holds(route, path+"?"+examples.Encode(), http.StatusOK)
	c.holds(route, path, http.StatusNotModified, "If-None-Match", c.holds(route, path, http.StatusOK).header.Get("ETag"))
	if len(names) == 0 {
		return
	}
	var refused request.Refusal
	_ = json.Unmarshal([]byte(c.holds(route, path+"?unknown=1", http.StatusBadRequest).body), &refused)
	_, offered, _ := strings.Cut(refused.Message, "parameters are: ")
	if slices.Sort(names); !slices.Equal(slices.Sorted(strings.SplitSeq(offered, ", ")), names) {
		c.Errorf("%s takes %s, and is described with %v", route, offered, names)
	}
	for _, name := range names {
		schema := parameters.GetByInAndName(openapi3.ParameterInQuery, name).Schema.Value
		for _, choice := range schema.Enum {
			c.holds(route, fmt.Sprint(path, "?", name, "=", choice), http.StatusOK)
		}
		if schema.Max != nil {
			c.holds(route, fmt.Sprint(path, "?", name, "=", *schema.Max), http.StatusOK)
			c.holds(route, fmt.Sprint(path, "?", name, "=", *schema.Max+1), http.StatusBadRequest)
		}
	}
}

func (c contract) everyFieldWasMet(place string, schema *openapi3.Schema) {
	for name, field := range schema.Properties {
		if !c.met[field] {
			c.Errorf("%s %s is described, and in no answer", place, name)
		}
		c.everyFieldWasMet(place+" "+name, field.Value)
	}
	for _, part := range slices.Concat(schema.AllOf, schema.OneOf, openapi3.SchemaRefs{schema.Items}) {
		if part != nil {
			c.everyFieldWasMet(place, part.Value)
		}
	}
}

// contractOf loads a side's description, and checks that it has the routes and files that the side serves.
func contractOf(db *storetest.DB, f fixture) contract {
	description, err := openapi3.NewLoader().LoadFromData([]byte(f.expect("/api/v1/openapi.json", http.StatusOK)))
	db.Must(err)
	db.Must(description.Validate(f.Context()))
	c := contract{f, description, map[*openapi3.SchemaRef]bool{}}

	var served, described []string
	db.Must(chi.Walk(f.site.Public().(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if request.AsksForData(&http.Request{URL: &url.URL{Path: route}}) {
			served = append(served, method+" "+route)
		}
		return nil
	}))
	for route, item := range description.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+route)
		}
		c.tryParameters(route)
	}
	slices.Sort(served)
	if slices.Sort(described); !slices.Equal(served, described) {
		f.Errorf("served %v, described %v", served, described)
	}

	const files = "/export/{table}.{format}"
	parts := description.Paths.Value(files).Get.Parameters
	tables, formats := parts[0].Value.Schema.Value.Enum, parts[1].Value.Schema.Value.Enum
	if len(tables) != len(export.Edition{Exchange: f.site.config.public().Exchange}.Tables()) || len(formats) != len(export.Formats) {
		f.Errorf("described: tables %v, formats %v", tables, formats)
	}
	for _, table := range tables {
		for _, format := range formats {
			c.holds(files, fmt.Sprintf("/export/%s.%s", table, format), http.StatusOK)
		}
	}
	c.holds(files, "/export/servers.xls", http.StatusNotFound)
	return c
}

func TestTheAPIAndItsDescriptionAgree(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db, func(c *Config) { c.DataLicense, c.Simulated = "CC0-1.0", true })
	fronted := storetest.Described("fronted.test", 300)
	fronted.Location.CDN = "Edge"
	for _, report := range []stargazer.Report{
		storetest.Described("social.example", 500), storetest.Described("liar.test", 90_000_000), storetest.Described("ended.test", 5), fronted,
		{Host: "bare.test", Outcome: stargazer.Described}, {Host: "private.test", Outcome: stargazer.KeptOut},
		{Host: "mirror.test", Outcome: stargazer.PointsElsewhere, PointsTo: "social.example"},
	} {
		db.Visit(report)
	}
	for _, status := range []int{202, 0, 400, 401, 410, 429, 500} {
		b.count(sent("social.example", status, 1, 5), received("social.example", "Like", 1))
	}
	b.count([]exchange.Event{{Host: "social.example", Status: 401}, {Host: "claimed.test", Status: 401}, {Status: 401}})
	b.nextDay()
	db.Visit(stargazer.Report{Host: "ended.test", Outcome: stargazer.Ended})
	db.Visit(stargazer.Report{Host: "liar.test", Outcome: stargazer.Failed})

	db.Visit(storetest.Described("social.example", 600))
	for i := range stats.WideUseDomains {
		db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("witness%d.test", i)), 5))
	}

	contractOf(db, serve(t, db, withFlags(true, false)))
	c := contractOf(db, f)
	description := c.T

	for _, route := range []string{"/api/v1/servers/{host}", "/api/v1/servers/{host}/history"} {
		for host, status := range map[string]int{
			"liar.test": 200, "ended.test": 200, "bare.test": 200, "private.test": 200, "mirror.test": 200, "unknown.test": 404, "localhost": 400,
		} {
			c.holds(route, strings.Replace(route, "{host}", host, 1), status)
		}
	}
	c.holds("/api/v1/changes", "/api/v1/changes?from=2001-01-01&at=2001-01-02", http.StatusOK)
	c.holds("/api/v1/servers", "/api/v1/servers?limit=1", http.StatusOK)
	c.holds("/api/v1/stats", "/api/v1/stats?at=2001-01-01", http.StatusOK)
	db.Must(db.SaveSurvey(t.Context(), stats.SurveyOf([]stats.Stratum{{Undrawn: 1000, Sample: 100, Servers: 20}}, db.Clock.Now())))
	db.Clock.Advance(db.Schedule().Pace)
	c.holds("/api/v1/estimates", "/api/v1/estimates", http.StatusOK)
	c.holds("/api/v1/software/{name}", "/api/v1/software/unheard-of", http.StatusNotFound)
	c.holds("/api/v1/exchange", "/api/v1/exchange?day=2001-01-01", http.StatusOK)
	contract{f.private(), description, c.met}.holds("/api/v1/exchange", "/api/v1/exchange?day=2030-01-07", http.StatusOK)

	db.Must(db.Close())
	c.holds("/api/v1/stats", "/api/v1/stats", http.StatusInternalServerError)
	for name, schema := range description.Components.Schemas {
		c.everyFieldWasMet(name, schema.Value)
	}
}
