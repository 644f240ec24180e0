package export

import (
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// A row group is held in memory until it is full, beside one open page a column.
const (
	rowsPerGroup = 32_768
	pageBytes    = 64 << 10
)

// parquetFile gets its footer only from finish. Without it, no reader opens it.
type parquetFile struct {
	writer *parquet.GenericWriter[any]
	fields []Field
	rows   []parquet.Row // just one, reused
}

func openParquet(w io.Writer, file File) encoder {
	fields := file.Table.Fields
	options := []parquet.WriterOption{
		parquet.NewSchema(file.Table.Name, groupOf(fields)), parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(rowsPerGroup), parquet.PageBufferSize(pageBytes),
		parquet.KeyValueMetadata("description", file.Table.Definition),
		parquet.KeyValueMetadata("attribution", DBIP.Credit()),
		parquet.KeyValueMetadata("simulated", strconv.FormatBool(file.Simulated)),
	}
	if file.License != "" {
		options = append(options, parquet.KeyValueMetadata("license", file.License))
	}
	if !file.At.IsZero() {
		options = append(options, parquet.KeyValueMetadata("at", file.At.UTC().Format(TimeFormat)))
	}
	return &parquetFile{parquet.NewGenericWriter[any](w, options...), fields, []parquet.Row{make(parquet.Row, len(fields))}}
}

func (p *parquetFile) add(cells []cell) error {
	for i, c := range cells {
		p.rows[0][i] = parquet.NullValue().Level(0, 0, i)
		if c.known {
			p.rows[0][i] = parquetValue(p.fields[i].Type, c).Level(0, 1, i)
		}
	}
	_, err := p.writer.WriteRows(p.rows)
	return err
}

func (p *parquetFile) finish() error { return p.writer.Close() }

func parquetValue(kind Type, c cell) parquet.Value {
	const secondsPerDay = 24 * 60 * 60
	switch kind {
	case Integer:
		return parquet.Int64Value(c.integer)
	case Number:
		return parquet.DoubleValue(c.number)
	case Boolean:
		return parquet.BooleanValue(c.yes)
	case Date:
		return parquet.Int32Value(int32(c.time.Unix() / secondsPerDay))
	case Datetime:
		return parquet.Int64Value(c.time.UnixMilli())
	default:
		return parquet.ByteArrayValue([]byte(c.text))
	}
}

func parquetType(kind Type) parquet.Node {
	switch kind {
	case Integer:
		return parquet.Int(64)
	case Number:
		return parquet.Leaf(parquet.DoubleType)
	case Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case Date:
		return parquet.Date()
	case Datetime:
		return parquet.TimestampAdjusted(parquet.Millisecond, true)
	default:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	}
}

// orderedGroup keeps the table's order of fields, which a Group would sort by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func groupOf(fields []Field) orderedGroup {
	g := orderedGroup{Group: parquet.Group{}}
	for _, field := range fields {
		g.Group[field.Name] = parquet.Optional(parquetType(field.Type))
		g.fields = append(g.fields, parquet.Group{field.Name: g.Group[field.Name]}.Fields()...)
	}
	return g
}
