package visit

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
)

func (v *visit) readNodeInfo(ctx context.Context) *ending {
	var href string
	var server nodeinfo.Server
	got, ending := v.fetchNodeInfo(ctx, v.urlOf(stargazer.WellKnownPath), func(data []byte) (err error) {
		if href, err = nodeinfo.ParseWellKnown(data); err != nil {
			server, err = nodeinfo.Parse(data)
		}
		return err
	})
	if ending != nil {
		return ending
	}
	v.noNodeInfo = got.trouble == errMissing || got.trouble == errWrongDocument || got.trouble == errHomePage
	if href != "" {
		linked, refusal := v.follow(got.url, v.withScheme(href), nodeInfoDocument)
		if refusal != "" {
			return v.endsVisit("NodeInfo", v.conclude(got, refusal).trouble)
		}
		got, ending = v.fetchNodeInfo(ctx, linked, func(data []byte) (err error) {
			server, err = nodeinfo.Parse(data)
			return err
		})
	}
	switch {
	case ending != nil, got.trouble != "":
		return ending
	case server.Private:
		return private
	}
	v.describe(server, got.header)
	return nil
}

// fetchNodeInfo reads either of NodeInfo's two documents. A passing trouble
// ends the visit: the document may hold an opt-out that we have not seen.
func (v *visit) fetchNodeInfo(ctx context.Context, target *url.URL, parse func([]byte) error) (answer, *ending) {
	const subject = "NodeInfo"
	earlier := len(v.paths)
	got := v.fetchParsed(ctx, target, nodeInfoDocument, parse)
	for _, path := range v.paths[earlier:] {
		if ending := v.obey(path); ending != nil {
			return got, ending
		}
	}
	switch {
	case got.status/100 == 2 && saysNoIndex(got.header):
		return got, &ending{stargazer.KeptOut, "NodeInfo comes with X-Robots-Tag: noindex."}
	case got.trouble.passing():
		return got, because(stargazer.Failed, subject, got.trouble)
	}
	return got, v.endsVisit(subject, got.trouble)
}

func (v *visit) readInstance(ctx context.Context) *ending {
	const subject = "The instance API"
	undescribed := &ending{stargazer.NotAServer, "Neither NodeInfo nor the instance API gave a description."}
	for _, path := range []string{stargazer.InstanceV2Path, stargazer.InstanceV1Path} {
		var server nodeinfo.Server
		got := v.fetchParsed(ctx, v.urlOf(path), instanceDocument, func(data []byte) (err error) {
			server, err = nodeinfo.ParseInstance(data)
			return err
		})
		if got.trouble == "" {
			return v.addInstance(server, got.header)
		}
		if ending := v.endsVisit(subject, got.trouble); ending != nil {
			return ending
		}
		if got.trouble.passing() {
			undescribed = because(stargazer.Failed, subject, got.trouble)
		}
	}
	if !v.described {
		return undescribed
	}
	return nil
}

func (v *visit) addInstance(server nodeinfo.Server, header http.Header) *ending {
	if server.Private {
		return private
	}
	if !v.noNodeInfo { // the instance API sends zeros for the counts that NodeInfo hides
		server.Accounts, server.MonthlyActive, server.Posts = nodeinfo.Count{}, nodeinfo.Count{}, nodeinfo.Count{}
	}
	if !v.described {
		v.describe(server, header)
	}
	v.report.Description.Title = cmp.Or(server.Title, v.report.Description.Title)
	v.report.Description.Languages = strings.Join(server.Languages, " ")
	v.report.OwnDomain, _ = v.names.Parse(server.Domain)
	return nil
}

func (v *visit) describe(server nodeinfo.Server, header http.Header) {
	v.described, v.header = true, header
	v.report.Description = stargazer.Description{
		Software:          server.Software,
		Version:           server.Version,
		Title:             server.Title,
		Accounts:          stargazer.Count(server.Accounts),
		MonthlyActive:     stargazer.Count(server.MonthlyActive),
		Posts:             stargazer.Count(server.Posts),
		OpenRegistrations: stargazer.Flag(server.OpenRegistrations),
	}
}
