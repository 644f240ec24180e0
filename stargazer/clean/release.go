package clean

import (
	"cmp"
	"slices"
	"strings"
)

// These words mark a pre-release, earliest first. A development build loses its
// number, which would give each build a release of its own.
var (
	developmentStages = []string{"dev", "devel", "develop", "development", "snapshot", "edge", "nightly"}
	stages            = slices.Concat(developmentStages, []string{"pre", "preview", "alpha", "beta", "rc"})
)

// IsDevelopmentStage reports whether a stage, such as nightly, marks a development build.
func IsDevelopmentStage(stage string) bool { return slices.Contains(developmentStages, stage) }

// pretendedReleases are fixed numbers that programs give in place of their own, mostly to Mastodon's client apps.
var pretendedReleases = map[string][]string{
	"friendica":  {"2.8.0"},
	"ghost":      {"0.1.0"},
	"gotosocial": {"3.3.0", "3.5.3"},
	"pixelfed":   {"2.7.2", "3.5.3"},
	"snac":       {"4.0.0"},
}

// ReleaseOf returns the version without build tags, such as 4.4.3 for 4.4.3+glitch. A
// pre-release keeps its stage, as in 4.5.0-rc.1 or 4.5.0-nightly. It is empty if unknown.
func ReleaseOf(software, version string) string {
	// Reading only what a small server keeps gives servers of all sizes the same release.
	software, kept := HarmlessSoftware(software), HarmlessVersion(version)
	if software == "" {
		return "" // A bare version may be a pretended one.
	}
	if _, base, ok := strings.Cut(kept, "+"); ok && software == "hometown" && startsWithDigit(base) {
		kept = base // Early Hometown put its own number before that of its Mastodon.
	}
	if _, truth, pretends := strings.Cut(kept, "("); pretends {
		kept = strings.TrimSuffix(truth[strings.LastIndexByte(truth, ' ')+1:], ")")
	}
	end := releaseLength(kept)
	numbers := strings.TrimLeft(kept[:end], "vV")
	if numbers == "" || slices.Contains(pretendedReleases[software], numbers) {
		return ""
	}
	if dateLength(numbers) > 0 {
		numbers = strings.ReplaceAll(numbers, "-", "")
	}
	stage := cmp.Or(stageOf(kept[end:]), pythonStageOf(kept[end:]))
	if stage == "" && isPleromaDevelopment(software, numbers) {
		stage = "dev"
	}
	if stage == "" {
		return numbers
	}
	return numbers + "-" + stage
}

// BranchOf returns the first two numbers of a release, or the year of one that is a date.
func BranchOf(release string) string {
	if dateLength(release) > 0 {
		return release[:4]
	}
	end := digitsLength(release)
	if strings.HasPrefix(release[end:], ".") {
		end += 1 + digitsLength(release[end+1:])
	}
	return release[:end]
}

// stageOf reads the stage from the tags that follow a release's numbers, and spells it one way.
func stageOf(tags string) string {
	tags = tags[separatorLength(tags):]
	end := 0
	for startsWithLetter(tags[end:]) {
		end++
	}
	stage, rest := strings.ToLower(tags[:end]), tags[end:]
	if !slices.Contains(stages, stage) {
		return ""
	}
	rest = rest[separatorLength(rest):]
	// A longer number is a date, or Friendica's database schema.
	if length := digitsLength(rest); 0 < length && length <= 3 && !IsDevelopmentStage(stage) {
		return stage + "." + rest[:length]
	}
	return stage
}

func pythonStageOf(tags string) string {
	switch length := pythonStageLength(tags); {
	case length == 0:
		return ""
	case tags[0] == 'a':
		return "alpha." + tags[1:length]
	default:
		return "beta." + tags[1:length]
	}
}

// isPleromaDevelopment knows that Pleroma numbers the work after 2.6 from 2.6.50 up.
func isPleromaDevelopment(software, numbers string) bool {
	if software != "pleroma" {
		return false
	}
	_, _, parts := dottedLength(numbers)
	return parts[2] >= 50
}

// CompareReleases orders releases, or branches, from old to new. A pre-release
// comes before the release that it leads to, and the unknown one before all.
func CompareReleases(a, b string) int {
	return cmp.Or(slices.Compare(releaseKey(a), releaseKey(b)), cmp.Compare(a, b))
}

func releaseKey(release string) []int {
	numbers, stage, early := strings.Cut(release, "-")
	_, _, parts := dottedLength(numbers)
	rank, number := len(stages), 0
	if early {
		word, digits, _ := strings.Cut(stage, ".")
		_, _, counted := dottedLength(digits)
		rank, number = slices.Index(stages, word), counted[0]
	}
	if release == "" {
		rank = -1
	}
	return []int{parts[0], parts[1], parts[2], parts[3], rank, number}
}

// NumbersOf returns the first numbers of a release or a branch, and how many it has.
func NumbersOf(release string) (numbers [4]int, count int) {
	_, count, numbers = dottedLength(release)
	return numbers, count
}
