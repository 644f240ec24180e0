//go:build !linux

package stargazer

func sinceBoot() (steady Steady, ok bool) { return Steady{}, false }
