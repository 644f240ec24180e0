package geo

import (
	"net/http"
	"slices"
	"strings"
)

// cdns lists only networks that carry nothing but a CDN, and headers that
// home-made caches do not send. Networks that also rent out servers are known
// by their headers alone; Akamai's 63949 is Linode, and so is not here.
var cdns = []struct {
	name     string
	networks []uint32
	headers  []string // any value will do
	server   string   // how the Server header starts
	other    func(http.Header) bool
}{
	{name: "Cloudflare", networks: []uint32{13335, 209242}, headers: []string{"Cf-Ray"}, server: "cloudflare"},
	{name: "Fastly", networks: []uint32{54113}, headers: []string{"X-Fastly-Request-Id"}, other: func(h http.Header) bool {
		return strings.HasPrefix(lowerCase(h, "X-Served-By"), "cache-") && h.Get("X-Cache") != ""
	}},
	{name: "Akamai", networks: []uint32{20940, 16625}, headers: []string{"X-Akamai-Request-Id", "X-Akamai-Transformed", "Akamai-Grn"}},
	{name: "CloudFront", headers: []string{"X-Amz-Cf-Id", "X-Amz-Cf-Pop"}, other: func(h http.Header) bool {
		return strings.Contains(lowerCase(h, "Via"), "cloudfront")
	}},
	{name: "Bunny", networks: []uint32{200325}, headers: []string{"Cdn-Requestid"}, server: "bunnycdn"},
	{name: "CDN77", headers: []string{"X-77-Nzt", "X-77-Pop"}, server: "cdn77"},
	{name: "Gcore", headers: []string{"X-Id-Fe"}},
	{name: "DDoS-Guard", networks: []uint32{57724}, server: "ddos-guard"},
	{name: "Imperva", networks: []uint32{19551}, headers: []string{"X-Iinfo"}, other: func(h http.Header) bool {
		return lowerCase(h, "X-Cdn") == "incapsula"
	}},
	{name: "Sucuri", networks: []uint32{30148}, headers: []string{"X-Sucuri-Id"}, server: "sucuri"},
	{name: "Azure Front Door", headers: []string{"X-Azure-Ref"}},
	// These hosts run the server too, but answer from an edge near the visitor.
	{name: "Vercel", headers: []string{"X-Vercel-Id"}},
	{name: "Netlify", headers: []string{"X-Nf-Request-Id"}},
	{name: "Fly.io", headers: []string{"Fly-Request-Id"}},
	{name: "Deno Deploy", server: "deno/"},
}

// detectCDN trusts the network first: headers can be forged or passed on.
func detectCDN(asn uint32, header http.Header) string {
	for _, cdn := range cdns {
		if slices.Contains(cdn.networks, asn) {
			return cdn.name
		}
	}
	for _, cdn := range cdns {
		if slices.ContainsFunc(cdn.headers, func(name string) bool { return header.Get(name) != "" }) ||
			cdn.server != "" && strings.HasPrefix(lowerCase(header, "Server"), cdn.server) ||
			cdn.other != nil && cdn.other(header) {
			return cdn.name
		}
	}
	return ""
}

func lowerCase(header http.Header, name string) string {
	return strings.ToLower(strings.Join(header.Values(name), ", "))
}
