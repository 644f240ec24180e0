package visit

import "example.org/stargazer/stargazer"

// failure is why a document was not read, in words for the server's operator.
// It takes the place of the network's errors, which name addresses.
type failure string

func (f failure) Error() string { return string(f) }

// Failures of the connection, which may pass.
const (
	errNoAddress     failure = "The name has no address that may be dialled."
	errNoAnswer      failure = "Nothing answered the attempt to connect."
	errRefused       failure = "The connection was refused."
	errCertificate   failure = "The TLS certificate could not be verified."
	errHandshake     failure = "The TLS handshake failed."
	errTimeout       failure = "The answer did not arrive in time."
	errNotHTTP       failure = "The answer was missing, was not HTTP, or had too many headers."
	errCutOff        failure = "The answer was cut off or damaged."
	errEncoding      failure = "The answer came in an encoding that we did not ask for."
	errServer        failure = "The server reported an error."
	errSlowDown      failure = "The server asked for fewer requests, so we left."
	errComeBackLater failure = "The server reported an error and asked us to come back later, so we left."
)

// Failures of the document, which another visit would meet again.
const (
	errMissing       failure = "There is no such document."
	errDenied        failure = "The server does not show this document to us."
	errTooLarge      failure = "The document is over the size limit."
	errWrongDocument failure = "The answer is not the expected document."
	errBarred        failure = "Left alone, as robots.txt asks."
	errElsewhere     failure = "It leads to another host, which is not followed."
	errOtherPort     failure = "It leads to another port, which is not followed."
	errHomePage      failure = "It leads to the home page, which is not read."
	errOtherPath     failure = "It leads to a path that is not among those we read."
	errLoop          failure = "It leads to a path that was asked for already."
	errRedirects     failure = "It redirects too many times."
)

// Failures on our side.
const (
	errInterrupted failure = "The visit was called off on our side."
	errNoIPv6      failure = "The server has only IPv6 addresses, and our machine has no working IPv6. The limit is ours."
	errNoIPv4      failure = "The server has only IPv4 addresses, and our machine has no working IPv4. The limit is ours."
)

// faults has the code of each failure of the connection.
var faults = map[failure]stargazer.DownReason{
	errNoAddress:     stargazer.DownDNS,
	errNoAnswer:      stargazer.DownTimeout,
	errRefused:       stargazer.DownRefused,
	errCertificate:   stargazer.DownCertificate,
	errHandshake:     stargazer.DownTLS,
	errTimeout:       stargazer.DownTimeout,
	errNotHTTP:       stargazer.DownBadAnswer,
	errCutOff:        stargazer.DownBadAnswer,
	errEncoding:      stargazer.DownBadAnswer,
	errServer:        stargazer.DownServerError,
	errSlowDown:      stargazer.DownRateLimited,
	errComeBackLater: stargazer.DownServerError,
}

// temporary reports whether the failure may be gone by the next visit. Such a
// failure says nothing about which documents the server has.
func (f failure) temporary() bool { return faults[f] != "" }
