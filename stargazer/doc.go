// Package stargazer holds the observatory's vocabulary and its rules: what a
// host name is, what a visit may read, and what may be kept and shown.
// It does no I/O.
package stargazer
