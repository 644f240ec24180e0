package main

import (
	"context"
	"flag"
	"io"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
)

func exportCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	var file export.File
	table := flags.String("table", export.Servers.Name, "the `TABLE`: servers, snapshots, visits, totals or exchange")
	format := flags.String("format", export.CSV.Name, "the `FORMAT`: csv, jsonl or parquet")
	flags.Func("at", "the `TIME`, or the date at whose end, the table is taken; by default now", func(text string) (err error) {
		file.At, err = census.ParseAt(text)
		return err
	})
	flags.StringVar(&file.License, "data-license", "", "the `ID` of the licence that a Parquet file names, as given to serve")
	flags.BoolVar(&file.Exchange, "publish-exchange", false, "allow --table exchange, which holds your server's traffic and partners")
	return func(ctx context.Context, _ []string) error {
		if err := checkLicense(file.License); err != nil {
			return err
		}
		var known bool
		if file.Table, known = file.TableNamed(*table); !known {
			if *table == export.Exchange.Name {
				return usagef("--table exchange names your server's partners, so it is not in the public export: add --publish-exchange")
			}
			return usagef("--table must be servers, snapshots, visits, totals or exchange, not %q", *table)
		}
		if file.Format, known = export.FormatNamed(*format); !known {
			return usagef("--format must be csv, jsonl or parquet, not %q", *format)
		}
		config := db.existing()
		config.TrustsClock = true // The service may have been stopped for days.
		s, err := db.open(ctx, config)
		if err != nil {
			return err
		}
		defer s.Close()
		now, err := s.Now(ctx)
		if err == nil {
			file.Edition = file.AsOf(now)
			err = file.Write(ctx, p.stdout, s)
		}
		if err != nil {
			_, _ = io.WriteString(p.stdout, export.BrokenOff)
		}
		return err
	}
}
