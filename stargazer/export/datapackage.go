package export

const profiles = "https://datapackage.org/profiles/2.0/"

// Package is a Frictionless Data Package, version 2, as datapackage.json holds it.
type Package struct {
	Profile     string     `json:"$schema"`
	Name        string     `json:"name"`
	Title       string     `json:"title"`
	Description string     `json:"description"`
	Homepage    string     `json:"homepage,omitempty"`
	Version     string     `json:"version,omitempty"`
	Licenses    []license  `json:"licenses,omitempty"`
	Sources     []origin   `json:"sources"`
	Simulated   bool       `json:"simulated,omitempty"`
	Resources   []resource `json:"resources"`
}

type license struct {
	Name string `json:"name"`
}

type origin struct {
	Title string `json:"title"`
	Path  string `json:"path"`
}

type resource struct {
	Profile     string `json:"$schema"`
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Format      string `json:"format"`
	MediaType   string `json:"mediatype"`
	Schema      schema `json:"schema"`
}

type schema struct {
	Fields     []Field  `json:"fields"`
	PrimaryKey []string `json:"primaryKey"`
}

// Package describes the edition's files. Their paths are relative, so that it
// works under any address, and in a folder of downloads.
func (e Edition) Package(homepage string) Package {
	p := Package{
		Profile: profiles + "datapackage.json", Name: "stargazer", Title: "Stargazer: a census of fediverse servers",
		Description: "What fediverse servers say of themselves, over time. Unknown values are empty or null, never 0. " +
			"In CSV, an apostrophe stands before text that a spreadsheet would run as a formula.",
		Homepage: homepage, Version: e.AtText(), Simulated: e.Simulated,
		Sources: []origin{{DBIP.Credit(), DBIP.URL}},
	}
	if e.Simulated {
		p.Title += " (simulated)"
	}
	if e.License != "" {
		p.Licenses = []license{{e.License}}
	}
	for _, format := range Formats {
		for _, table := range e.Tables() {
			name := table.Name
			if format.Name != CSV.Name {
				name += "-" + format.Name
			}
			p.Resources = append(p.Resources, resource{
				Profile: profiles + "dataresource.json", Name: name, Type: "table", Description: table.Definition,
				Path: File{table, format, e}.Name(), Format: format.Name, MediaType: format.MediaType,
				Schema: schema{table.Fields, table.Key},
			})
		}
	}
	return p
}
