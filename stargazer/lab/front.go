package lab

import (
	"io"
	"net/http"

	"example.org/stargazer/stargazer"
)

// Front is a proxy or CDN between a server and its visitors.
type Front string

// The fronts.
const (
	// NoFront takes away the front that a program ships behind.
	NoFront Front = "none"
	// ManagedRobots is a CDN that puts its own rules, which let most crawlers
	// in, above the server's robots.txt.
	ManagedRobots Front = "managed robots.txt"
	// Anubis serves a robots.txt of its own that bars everyone, and passes
	// other requests on unless they come from a browser.
	Anubis Front = "anubis"
	// BotWall answers every path, robots.txt too, with a web page and a 200.
	BotWall Front = "bot wall"
	// ApacheSample is Mobilizon's sample configuration for Apache, which adds
	// X-Robots-Tag: none to every answer.
	ApacheSample Front = "apache sample"
)

const (
	managedRules = "# Added by the CDN.\nUser-agent: *\nContent-Signal: ai-train=no\nAllow: /\n\n" + barTrainers + "# The site's own rules follow.\n\n"
	challenge    = "<!doctype html>\n<html lang=\"en\">\n<title>One moment</title>\n<p>Your browser must solve a puzzle first.</p>\n</html>\n"
)

// barsUs reports whether the front asks crawlers to stay out, whatever is behind it.
func (f Front) barsUs() bool { return f == Anubis || f == ApacheSample }

func (f Front) serve(w http.ResponseWriter, r *http.Request, behind Site) {
	if f == ApacheSample {
		w.Header().Add("X-Robots-Tag", "none")
	}
	switch robots := r.URL.Path == stargazer.RobotsPath; {
	case f == BotWall:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, challenge)
	case f == Anubis && robots:
		writeRobots(w, http.StatusOK, barTrainers+disallow("/"))
	case f == ManagedRobots && robots && behind.RobotsStatus == 0:
		writeRobots(w, http.StatusOK, managedRules+behind.Robots)
	default:
		behind.serve(w, r)
	}
}
