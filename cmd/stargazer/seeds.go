package main

import (
	"os"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/seeds"
)

func (p program) readSeeds(s settings) ([]stargazer.Host, queue.Directory, error) {
	var lists []seeds.List
	for _, name := range s.seeds {
		host, err := s.names().ParseTyped(name)
		if err != nil {
			return nil, nil, usagef("--seed %q is %w", name, err)
		}
		lists = append(lists, seeds.List{Hosts: []stargazer.Host{host}})
	}
	for _, name := range s.seedFiles {
		list, err := p.readSeedFile(name, s.names())
		if err != nil {
			return nil, nil, err
		}
		lists = append(lists, list)
	}
	first, directory := seeds.Split(lists...)
	return first, directory, nil
}

func (p program) readSeedFile(name string, names stargazer.Names) (seeds.List, error) {
	file, err := os.Open(name)
	if err != nil {
		return seeds.List{}, usagef("--seeds: %w", err)
	}
	defer file.Close()
	list, err := seeds.Read(file, names)
	if err != nil {
		return list, usagef("--seeds %s: %w", name, err)
	}
	facts := []any{"file", name, "hosts", len(list.Hosts)}
	if list.Column != "" {
		facts = append(facts, "column", list.Column)
	}
	if len(list.Hosts) > queue.MostSeeds {
		p.log.Info("read the seeds, which wait among the other names as a directory", append(facts, "with_sizes", len(list.Sizes))...)
		if len(list.Sizes) == 0 {
			p.log.Warn("the directory gives no sizes, so large servers are found later; a column or field named monthly_active or accounts would", "file", name)
		}
	} else {
		p.log.Info("read the seeds", facts...)
	}
	if list.LeftOut > 0 {
		p.log.Warn("some seeds are left out", "file", name, "count", list.LeftOut, "first", list.FirstLeftOut)
	}
	return list, nil
}
