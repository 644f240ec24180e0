package notice

import (
	"fmt"
	"strings"

	"example.org/stargazer/stargazer/traffic"
)

// answers says what a server does in each kind of failure.
var answers = map[traffic.Failure]string{
	traffic.NoAnswer:    "gives no answer",
	traffic.Refused:     "answers 401 or 403",
	traffic.InboxGone:   "answers 404 or 410",
	traffic.RateLimited: "answers 429",
	traffic.Rejected:    "answers 400 or the like",
	traffic.ServerError: "answers with a server error (5xx)",
}

// failureMeanings says what it usually means when a partner answers so.
var failureMeanings = map[traffic.Failure]string{
	traffic.NoAnswer:    "It may be down or gone, or its certificate may have expired. If many partners fail so, check our own network and DNS.",
	traffic.Refused:     "If it is up, it may have blocked us. If many partners fail so, they cannot check our signatures: look at our clock, and whether they can fetch our keys.",
	traffic.InboxGone:   "It has probably closed, or the accounts that we deliver to were deleted.",
	traffic.RateLimited: "We send more than it allows. That usually passes.",
	traffic.Rejected:    "It does not understand what we send, or cannot check our signature.",
	traffic.ServerError: "It is down behind its proxy, or overloaded. Only its admin can mend that.",
}

// inboxMeanings says what it usually means when our own server answers so.
var inboxMeanings = map[traffic.Failure]string{
	traffic.NoAnswer:    "Our server is too slow, so the sender gives up.",
	traffic.Refused:     "We have blocked the sender, or cannot check its signature: look at our clock, and whether we can fetch its keys.",
	traffic.InboxGone:   "The inbox does not exist here. The account may have been deleted, or the tap's upstream may be wrong.",
	traffic.RateLimited: "Our rate limit is too low, or it takes all senders for one address.",
	traffic.Rejected:    "Our server does not understand the delivery, or cannot check its signature.",
	traffic.ServerError: "Our server is failing, or the tap cannot reach it: check --tap-upstream.",
}

// CauseWords says in a few words what is behind a partner's state, or is empty.
func CauseWords(p *traffic.Partner, state traffic.PartnerState) string {
	switch _, cause := p.Trouble(state); {
	case cause == "":
		return ""
	case state == traffic.RefusedPartner:
		return "our server " + answers[cause]
	default:
		return "it " + answers[cause]
	}
}

// Explain says what is wrong with a partner in a state, and what that usually means. Both are empty if nothing is.
func Explain(p *traffic.Partner, state traffic.PartnerState) (words, advice string) {
	since, cause := p.Trouble(state)
	end := strings.TrimSuffix(": "+CauseWords(p, state), ": ") + "."
	switch state {
	case traffic.FailingPartner:
		return fmt.Sprintf("Most deliveries to %s have failed since %s%s", p.Host, when(since), end), failureMeanings[cause]
	case traffic.RefusedPartner:
		return fmt.Sprintf("We have refused every delivery from %s since %s%s", p.Host, when(since), end), inboxMeanings[cause]
	case traffic.SilentPartner:
		return fmt.Sprintf("%s used to send regularly, and has sent nothing since %s.", p.Host, when(since)),
			"It may be down, may have blocked us, or may take us to be down."
	}
	return "", ""
}
