package export

import "regexp"

const profiles = "https://datapackage.org/profiles/2.0/"

// Package is a Frictionless Data Package, version 2, as datapackage.json holds it.
type Package struct {
	Profile      string        `json:"$schema"`
	Name         string        `json:"name"`
	Title        string        `json:"title"`
	Description  string        `json:"description"`
	Homepage     string        `json:"homepage,omitempty"`
	Version      string        `json:"version,omitempty"`
	Licenses     []license     `json:"licenses,omitempty"`
	Contributors []contributor `json:"contributors,omitempty"`
	Sources      []origin      `json:"sources"`
	Simulated    bool          `json:"simulated,omitempty"`
	Resources    []resource    `json:"resources"`
}

type license struct {
	Name string `json:"name"`
}

// licenseID is what the standard allows as a licence's name.
var licenseID = regexp.MustCompile(`^[-a-zA-Z0-9._]+$`)

// IsLicenseID reports whether a package can name a licence so.
func IsLicenseID(text string) bool { return licenseID.MatchString(text) }

type contributor struct {
	Title string   `json:"title"`
	Roles []string `json:"roles"`
}

type origin struct {
	Title string `json:"title"`
	Path  string `json:"path"`
}

type resource struct {
	Profile     string   `json:"$schema"`
	Name        string   `json:"name"`
	Type        string   `json:"type,omitempty"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Format      string   `json:"format"`
	MediaType   string   `json:"mediatype"`
	Dialect     *dialect `json:"dialect,omitempty"`
	Schema      *schema  `json:"schema,omitempty"`
}

type dialect struct {
	LineTerminator string `json:"lineTerminator"`
}

type schema struct {
	Fields     []Field  `json:"fields"`
	PrimaryKey []string `json:"primaryKey"`
}

// Package describes the edition's files. Their paths are relative, so that it
// works under any address, and in a folder of downloads.
func (e Edition) Package(homepage, publisher string) Package {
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
	if publisher != "" {
		p.Contributors = []contributor{{publisher, []string{"creator"}}}
	}
	for _, format := range Formats {
		for _, table := range e.Tables() {
			p.Resources = append(p.Resources, resourceOf(File{table, format, e}))
		}
	}
	return p
}

func resourceOf(f File) resource {
	r := resource{
		Profile: profiles + "dataresource.json", Name: f.Table.Name + "-" + f.Format.Name, Type: "table", Description: f.Table.Definition,
		Path: f.Name(), Format: f.Format.Name, MediaType: f.Format.MediaType, Schema: &schema{f.Table.Fields, f.Table.Key},
	}
	switch f.Format.Name {
	case CSV.Name:
		r.Name, r.Dialect = f.Table.Name, &dialect{"\n"}
	case Parquet.Name:
		// Frictionless takes the format "parquet" for a table whatever its type, and reads its nulls as NaN.
		r.Type, r.Schema, r.Format = "", nil, Parquet.Title
	}
	return r
}
