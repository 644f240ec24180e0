package queue

// CrawlHistory is how a database came by its servers. A census is public, and our
// own server's partners are private, so neither may be mixed into the other unasked.
type CrawlHistory struct {
	Crawled bool // it has been served with the crawler on
	Visited bool // it holds a trace of a visit
}

// HoldsPartners reports whether the database names servers only because they are our partners.
func (h CrawlHistory) HoldsPartners() bool { return h.Visited && !h.Crawled }

// MayCrawl reports whether the crawler may be turned on, which makes all servers public.
func (h CrawlHistory) MayCrawl(publishExchange bool) bool {
	return publishExchange || !h.HoldsPartners()
}

// VisitsPartners reports whether exchange may affect who is visited, and when.
func (h CrawlHistory) VisitsPartners(publishExchange bool) bool { return publishExchange || !h.Crawled }

// MayReplace reports whether a backup may be restored over another database. Some of the
// replaced one is kept, so private partners on either side would end up in a census.
func (h CrawlHistory) MayReplace(replaced CrawlHistory) bool {
	mixes := h.HoldsPartners() && replaced.Crawled || h.Crawled && replaced.HoldsPartners()
	return !mixes
}
