// Package stargazer holds the observatory's vocabulary and all of its rules, with
// no I/O: what may be kept and shown, what counts, when a host is due, and which
// names are one server. Start with server.go, and then record.go for what a visit changes.
package stargazer
