package web

import (
	"slices"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/clean"
)

// openRows is how many branches or releases a table shows before the rest are folded away.
const openRows = 12

// releaseTables are the branches or releases that are newest or have most servers, and the others, each newest first.
type releaseTables struct{ Common, Rare releaseTable }

type releaseTable struct {
	Subject         string
	Rows            []releaseRow
	Servers, Active int64 // of the whole software
	Longest         int64
	Recent          bool // the sample is large enough
	Estimated       bool // the sample stands for other servers too, so shares have an interval
}

type releaseRow struct {
	census.ReleaseGroup
	Link string
}

func tablesOf(subject string, groups []census.ReleaseGroup, all census.Releases, link func(string) string) releaseTables {
	table := releaseTable{Subject: subject, Servers: all.Servers, Active: all.MonthlyActive.Sum().N, Recent: all.Recent.Enough(), Estimated: all.Recent.Rest > 0}
	for _, group := range groups {
		table.Longest = max(table.Longest, group.Servers)
	}
	tables, newest := releaseTables{table, table}, all.Counts.Newest()
	for i, group := range groups {
		row := releaseRow{ReleaseGroup: group}
		if group.Name != "" {
			row.Link = link(group.Name)
		}
		larger := 0
		for j, other := range groups {
			if other.Servers > group.Servers || other.Servers == group.Servers && j < i {
				larger++
			}
		}
		// A new release starts on a few large servers, so a large share of accounts shows it too.
		isNewest := slices.ContainsFunc(newest, func(release string) bool { return group.Name == release || group.Name == clean.BranchOf(release) })
		if isNewest || larger < openRows || group.MonthlyActive.Sum().N*20 > table.Active {
			tables.Common.Rows = append(tables.Common.Rows, row)
		} else {
			tables.Rare.Rows = append(tables.Rare.Rows, row)
		}
	}
	return tables
}
