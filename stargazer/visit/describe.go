package visit

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

func (v *visit) readNodeInfo(ctx context.Context) *result {
	var href string
	server, got, end := v.fetchNodeInfo(ctx, v.urlOf(stargazer.WellKnownPath), func(body io.Reader) (server nodeinfo.Server, err error) {
		href, server, err = nodeinfo.ReadWellKnown(body)
		return server, err
	})
	if end != nil {
		return end
	}
	v.noNodeInfo = got.failure == errMissing || got.failure == errWrongDocument || got.failure == errHomePage
	if href != "" && got.failure == "" {
		linked, refusal := v.follow(got.url, v.withScheme(href), nodeInfoDocument)
		if refusal != "" {
			return v.endsVisit("NodeInfo", v.endFetch(got, refusal).failure)
		}
		server, got, end = v.fetchNodeInfo(ctx, linked, nodeinfo.Read)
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

// fetchServer is fetch for a document that describes the server.
func (v *visit) fetchServer(ctx context.Context, target *url.URL, doc document, parse parser) (server nodeinfo.Server, got answer) {
	got = v.fetch(ctx, target, doc, func(body io.Reader) (err error) {
		server, err = parse(body)
		// A body that is cut off or too large fails for that reason, whatever it holds.
		_, unread := io.Copy(io.Discard, body)
		return cmp.Or(unread, err)
	})
	return server, got
}

type parser func(io.Reader) (nodeinfo.Server, error)

// fetchNodeInfo reads either of NodeInfo's two documents. A temporary failure
// ends the visit: the document may hold an opt-out that we have not seen.
func (v *visit) fetchNodeInfo(ctx context.Context, target *url.URL, parse parser) (nodeinfo.Server, answer, *result) {
	const subject = "NodeInfo"
	earlier := len(v.paths)
	server, got := v.fetchServer(ctx, target, nodeInfoDocument, parse)
	for _, path := range v.paths[earlier:] {
		if end := v.obey(path); end != nil {
			return server, got, end
		}
	}
	switch {
	case got.status/100 == 2 && robots.NoIndex(got.header):
		return server, got, &result{outcome: stargazer.KeptOut, reason: "NodeInfo comes with X-Robots-Tag: noindex."}
	case got.status == http.StatusGone:
		return server, got, goneBy(subject)
	case got.failure.temporary():
		return server, got, resultOf(stargazer.Failed, subject, got.failure)
	}
	return server, got, v.endsVisit(subject, got.failure)
}

func (v *visit) readInstance(ctx context.Context) *result {
	const subject = "The instance API"
	undescribed := &result{outcome: stargazer.NotAServer, reason: "Neither NodeInfo nor the instance API gave a description."}
	allGone := true
	for _, path := range []string{stargazer.InstanceV2Path, stargazer.InstanceV1Path} {
		server, got := v.fetchServer(ctx, v.urlOf(path), instanceDocument, nodeinfo.ReadInstance)
		if got.failure == "" {
			return v.addInstance(server, got.header)
		}
		allGone = allGone && got.status == http.StatusGone
		v.report.Unread.Instance = v.report.Unread.Instance || got.failure.temporary()
		if got.failure.temporary() && v.plan.Wishes.OptedOut { // This document may be the one that holds its opt-out.
			return resultOf(stargazer.Failed, subject, got.failure)
		}
		if end := v.endsVisit(subject, got.failure); end != nil {
			v.report.Unread.Peers = got.failure.temporary() && v.plan.ReadPeers && v.robots.Allows(stargazer.PeersPath)
			return end
		}
		if got.failure.temporary() {
			undescribed = resultOf(stargazer.Failed, subject, got.failure)
		}
	}
	if allGone { // A Mastodon that destroys itself goes on serving NodeInfo.
		return goneBy(subject)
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
	v.report.Unread.Instance = false
	v.addRegistration(stargazer.Flag(server.OpenRegistrations), stargazer.Flag(server.ApprovalRequired))
	return nil
}

// addRegistration takes in what the instance API says. Where it disagrees with
// NodeInfo on whether accounts are taken, NodeInfo stands.
func (v *visit) addRegistration(open, approval stargazer.Flag) {
	d := &v.report.Description
	if d.OpenRegistrations = cmp.Or(d.OpenRegistrations, open); !open.Known || open == d.OpenRegistrations {
		d.Registration = stargazer.RegistrationOf(d.OpenRegistrations, approval)
	}
	// Pixelfed calls sign-up by application closed. Others, such as GoToSocial, ask for approval even when they are closed.
	if approval.Yes && strings.EqualFold(d.Software, "pixelfed") {
		d.Registration = stargazer.ApprovalRegistration
	}
}

func (v *visit) describe(server nodeinfo.Server, header http.Header) {
	v.described = true
	if v.config.Locate != nil {
		v.report.Location = v.config.Locate(v.plan.Addresses[0], header)
	}
	v.report.Description = stargazer.Description{
		Software:          server.Software,
		Version:           server.Version,
		Title:             server.Title,
		Accounts:          stargazer.Count(server.Accounts),
		MonthlyActive:     stargazer.Count(server.MonthlyActive),
		Posts:             stargazer.Count(server.Posts),
		OpenRegistrations: stargazer.Flag(server.OpenRegistrations),
		HalfYearActive:    stargazer.Count(server.HalfYearActive),
		Comments:          stargazer.Count(server.Comments),
		Registration:      stargazer.RegistrationOf(stargazer.Flag(server.OpenRegistrations), stargazer.Flag{}),
		Protocols:         strings.Join(server.Protocols, " "),
	}
}
