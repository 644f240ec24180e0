package visit

// trouble is why a document was not read, in words for the server's operator.
// It takes the place of the network's errors, which name addresses.
type trouble string

func (t trouble) Error() string { return string(t) }

// Troubles of the connection, which may pass.
const (
	errNoAddress   trouble = "The name has no address that may be dialled."
	errNoAnswer    trouble = "Nothing answered the attempt to connect."
	errRefused     trouble = "The connection was refused."
	errCertificate trouble = "The TLS certificate could not be verified."
	errHandshake   trouble = "The TLS handshake failed."
	errTimeout     trouble = "The answer did not arrive in time."
	errNotHTTP     trouble = "The answer was missing, was not HTTP, or had too many headers."
	errCutOff      trouble = "The answer was cut off or damaged."
	errEncoding    trouble = "The answer came in an encoding that we did not ask for."
	errServer      trouble = "The server reported an error."
	errSlowDown    trouble = "The server asked for fewer requests, so we left."
)

// Troubles of the document, which another visit would meet again.
const (
	errMissing       trouble = "There is no such document."
	errDenied        trouble = "The server does not show this document to us."
	errTooLarge      trouble = "The document is over the size limit."
	errWrongDocument trouble = "The answer is not the expected document."
	errBarred        trouble = "Left alone, as robots.txt asks."
	errElsewhere     trouble = "It leads to another host, which is not followed."
	errOtherPort     trouble = "It leads to another port, which is not followed."
	errHomePage      trouble = "It leads to the home page, which is not read."
	errOffList       trouble = "It leads to a path that is not among those we read."
	errCircle        trouble = "It leads to a path that was asked for already."
	errRedirects     trouble = "It redirects too many times."
)

// Troubles on our side.
const (
	errInterrupted trouble = "The visit was called off on our side."
	errNoIPv6      trouble = "The server has only IPv6 addresses, and our machine has no working IPv6. The limit is ours."
	errNoIPv4      trouble = "The server has only IPv4 addresses, and our machine has no working IPv4. The limit is ours."
)

// passing reports whether the trouble says nothing of what the server offers.
func (t trouble) passing() bool {
	switch t {
	case errNoAddress, errNoAnswer, errRefused, errCertificate, errHandshake, errTimeout,
		errNotHTTP, errCutOff, errEncoding, errServer, errSlowDown:
		return true
	}
	return false
}
