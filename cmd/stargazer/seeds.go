package main

import (
	"os"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/seeds"
)

func (p program) readSeeds(s settings) ([]stargazer.Host, error) {
	var hosts []stargazer.Host
	for _, name := range s.seeds {
		host, err := s.names().ParseTyped(name)
		if err != nil {
			return nil, usagef("--seed %q is %w", name, err)
		}
		hosts = append(hosts, host)
	}
	if s.seedsFile == "" {
		return hosts, nil
	}
	file, err := os.Open(s.seedsFile)
	if err != nil {
		return nil, usagef("--seeds: %w", err)
	}
	defer file.Close()
	list, err := seeds.Read(file, s.names())
	if err != nil {
		return nil, usagef("--seeds %s: %w", s.seedsFile, err)
	}
	facts := []any{"file", s.seedsFile, "hosts", len(list.Hosts)}
	if list.Column != "" {
		facts = append(facts, "column", list.Column)
	}
	p.log.Info("read the seeds", facts...)
	if list.LeftOut > 0 {
		p.log.Warn("some seeds are left out", "count", list.LeftOut, "first", list.FirstLeftOut)
	}
	return append(hosts, list.Hosts...), nil
}
