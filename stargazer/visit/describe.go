package visit

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

func (v *visit) readNodeInfo(ctx context.Context) *result {
	var href string
	var server nodeinfo.Server
	got, end := v.fetchNodeInfo(ctx, v.urlOf(stargazer.WellKnownPath), func(data []byte) (err error) {
		if href, err = nodeinfo.ParseWellKnown(data); err != nil {
			server, err = nodeinfo.Parse(data)
		}
		return err
	})
	if end != nil {
		return end
	}
	v.noNodeInfo = got.failure == errMissing || got.failure == errWrongDocument || got.failure == errHomePage
	if href != "" {
		linked, refusal := v.follow(got.url, v.withScheme(href), nodeInfoDocument)
		if refusal != "" {
			return v.endsVisit("NodeInfo", v.endFetch(got, refusal).failure)
		}
		got, end = v.fetchNodeInfo(ctx, linked, func(data []byte) (err error) {
			server, err = nodeinfo.Parse(data)
			return err
		})
	}
	switch {
	case end != nil, got.failure != "":
		return end
	case server.Private:
		return private
	}
	v.describe(server, got.header)
	return nil
}

// fetchNodeInfo reads either of NodeInfo's two documents. A temporary failure
// ends the visit: the document may hold an opt-out that we have not seen.
func (v *visit) fetchNodeInfo(ctx context.Context, target *url.URL, parse func([]byte) error) (answer, *result) {
	const subject = "NodeInfo"
	earlier := len(v.paths)
	got := v.fetchParsed(ctx, target, nodeInfoDocument, parse)
	for _, path := range v.paths[earlier:] {
		if end := v.obey(path); end != nil {
			return got, end
		}
	}
	switch {
	case got.status/100 == 2 && robots.NoIndex(got.header):
		return got, &result{stargazer.KeptOut, "NodeInfo comes with X-Robots-Tag: noindex."}
	case got.failure.temporary():
		return got, resultOf(stargazer.Failed, subject, got.failure)
	}
	return got, v.endsVisit(subject, got.failure)
}

func (v *visit) readInstance(ctx context.Context) *result {
	const subject = "The instance API"
	undescribed := &result{stargazer.NotAServer, "Neither NodeInfo nor the instance API gave a description."}
	for _, path := range []string{stargazer.InstanceV2Path, stargazer.InstanceV1Path} {
		var server nodeinfo.Server
		got := v.fetchParsed(ctx, v.urlOf(path), instanceDocument, func(data []byte) (err error) {
			server, err = nodeinfo.ParseInstance(data)
			return err
		})
		if got.failure == "" {
			return v.addInstance(server, got.header)
		}
		if end := v.endsVisit(subject, got.failure); end != nil {
			return end
		}
		if got.failure.temporary() {
			undescribed = resultOf(stargazer.Failed, subject, got.failure)
		}
	}
	if !v.described {
		return undescribed
	}
	return nil
}

func (v *visit) addInstance(server nodeinfo.Server, header http.Header) *result {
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
