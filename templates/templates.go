// Package templates embeds the site's markup and style: one layout, a file in
// pages for each page, the parts that pages share, and static files.
package templates

import "embed"

// Files holds them all.
//
//go:embed layout.html pages parts static
var Files embed.FS
