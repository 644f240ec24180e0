package export

import (
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// Partner is a row of the admin's list of partners, which is in no edition.
type Partner struct {
	traffic.Contact
	State             traffic.PartnerState
	Received, Refused int64
	Sent, Failed      stargazer.Count
	Server            stargazer.Server
	Behind            string
	Cause             traffic.Failure
	OtherNames        []stargazer.Host
	Answers           stargazer.Flag
}

var partnerColumns = []column[Partner]{
	text("host", "", func(p *Partner) string { return string(p.Host) }),
	text("state", "", func(p *Partner) string { return string(p.State) }),
	count("received", "", func(p *Partner) stargazer.Count { return stargazer.CountOf(p.Received) }),
	count("refused", "", func(p *Partner) stargazer.Count { return stargazer.CountOf(p.Refused) }),
	count("sent", "", func(p *Partner) stargazer.Count { return p.Sent }),
	count("failed", "", func(p *Partner) stargazer.Count { return p.Failed }),
	instant("last_received", "", func(p *Partner) time.Time { return p.LastReceived }),
	instant("last_delivered", "", func(p *Partner) time.Time { return p.LastDelivered }),
	instant("failing_since", "", func(p *Partner) time.Time { return p.FailingSince }),
	instant("first_seen", "", func(p *Partner) time.Time { return p.FirstSeen }),
	text("status", "", func(p *Partner) string { return string(p.Server.Status) }),
	text("down_reason", "", func(p *Partner) string { return string(p.Server.DownReason) }),
	text("alias_of", "", func(p *Partner) string { return string(p.Server.AliasOf) }),
	text("software", "", func(p *Partner) string { return p.Server.Software }),
	text("version", "", func(p *Partner) string { return p.Server.Version }),
	text("release", "", func(p *Partner) string { return p.Server.Release() }),
	text("behind", "", func(p *Partner) string { return p.Behind }),
	text("registration", "", func(p *Partner) string { return string(p.Server.Registration) }),
	text("cause", "", func(p *Partner) string { return string(p.Cause) }),
	text("other_names", "", func(p *Partner) string { return strings.Trim(fmt.Sprint(p.OtherNames), "[]") }),
	flag("answers", "", func(p *Partner) stargazer.Flag { return p.Answers }),
}

// WritePartners writes partners as CSV.
func WritePartners(ctx context.Context, w io.Writer, partners iter.Seq[Partner]) error {
	table := withRows(Table{Name: "partners"}, func(Source, context.Context, time.Time) iter.Seq2[Partner, error] {
		return func(yield func(Partner, error) bool) {
			partners(func(p Partner) bool { return yield(p, nil) })
		}
	}, partnerColumns)
	return File{Table: table, Format: CSV}.Write(ctx, w, nil)
}
