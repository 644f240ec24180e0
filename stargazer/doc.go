// Package stargazer holds a server and its rules, with no I/O: what is kept and shown,
// what counts, its status, and which names are one server. Start with server.go, and
// then record.go for what a visit changes.
package stargazer
