package stargazer

// Rejudge applies today's rules on text and counts to stored history. It takes
// the snapshots of all servers under one domain, oldest first, and changes them
// in place. A reading that was suspect stays so.
func Rejudge(domain []Snapshot) {
	believed := map[Host]Description{}
	var sums Description
	for i := range domain {
		s := &domain[i].Server
		earlier, believedBefore := believed[s.Host]
		delete(believed, s.Host)
		sums.Accounts.N -= earlier.Accounts.N
		sums.MonthlyActive.N -= earlier.MonthlyActive.N
		sums.Posts.N -= earlier.Posts.N
		if *s = s.Rejudged(sums, believedBefore); s.believed() {
			believed[s.Host], sums = s.Description, sums.Plus(s.Description)
		}
	}
}

// Rejudged is Rejudge for one stored reading.
func (s Server) Rejudged(neighbours Description, believedBefore bool) Server {
	s.Description = s.withoutFalseCounts()
	if doubt := s.absurdity(); doubt != "" {
		s.Suspicion = doubt
	}
	return s.Judged(neighbours, believedBefore).Kept()
}
