package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"strings"
)

// repeated is a flag that may be given many times, or in the environment as a
// list with commas.
type repeated []string

func (r *repeated) String() string { return strings.Join(*r, ",") }

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

// networks is a flag of CIDRs that may be given many times, or with commas.
type networks []netip.Prefix

func (n *networks) String() string { return strings.Trim(fmt.Sprint(*n), "[]") }

func (n *networks) Set(value string) error {
	for text := range strings.SplitSeq(value, ",") {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if err != nil {
			return err
		}
		*n = append(*n, network)
	}
	return nil
}

// explained is a flag whose error shows how to write it.
type explained struct {
	flag.Value
	mend string
}

func (e explained) Set(value string) error {
	if e.Value.Set(value) != nil {
		return errors.New(e.mend)
	}
	return nil
}

func explain(flags *flag.FlagSet, mend string, names ...string) {
	for _, name := range names {
		f := flags.Lookup(name)
		f.Value = explained{f.Value, mend}
	}
}

// parse reads flags, which may stand before or after arguments, and takes
// those that were not given from the environment.
func parse(flags *flag.FlagSet, args []string, getenv func(string) string) (arguments []string, err error) {
	flags.SetOutput(io.Discard)
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s; see stargazer %s --help", strings.Replace(err.Error(), " -", " --", 1), flags.Name())
		}
		if flags.NArg() == 0 {
			break
		}
		arguments, args = append(arguments, flags.Arg(0)), flags.Args()[1:]
	}
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	flags.VisitAll(func(f *flag.Flag) {
		name := "STARGAZER_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if given[f.Name] || getenv(name) == "" || err != nil {
			return
		}
		values := []string{getenv(name)}
		if _, ok := f.Value.(*repeated); ok {
			values = strings.Split(values[0], ",")
		}
		for _, value := range values {
			if wrong := f.Value.Set(strings.TrimSpace(value)); wrong != nil {
				err = fmt.Errorf("invalid value %q for %s: %w; see stargazer %s --help", value, name, wrong, flags.Name())
			}
		}
	})
	return arguments, err
}
