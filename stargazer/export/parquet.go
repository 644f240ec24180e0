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
	rowsAtOnce   = 64 // Each call of the writer has a cost for every column.
)

// parquetFile gets its footer only from finish. Without it, no reader opens it.
type parquetFile struct {
	writer  *parquet.GenericWriter[any]
	fields  []Field
	nulls   parquet.Row
	rows    []parquet.Row // reused
	waiting int           // how many of rows are not yet written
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
	p := &parquetFile{writer: parquet.NewGenericWriter[any](w, options...), fields: fields}
	for i := range fields {
		p.nulls = append(p.nulls, parquet.NullValue().Level(0, 0, i))
	}
	for range rowsAtOnce {
		p.rows = append(p.rows, slices.Clone(p.nulls))
	}
	return p
}

func (p *parquetFile) add(cells []cell) error {
	row := p.rows[p.waiting]
	for i := range cells {
		if c := &cells[i]; c.known {
			row[i] = parquetValue(p.fields[i].Type, c).Level(0, 1, i)
		} else {
			row[i] = p.nulls[i]
		}
	}
	if p.waiting++; p.waiting < len(p.rows) {
		return nil
	}
	return p.flush()
}

func (p *parquetFile) flush() error {
	_, err := p.writer.WriteRows(p.rows[:p.waiting])
	p.waiting = 0
	return err
}

func (p *parquetFile) finish() error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.writer.Close()
}

func parquetValue(kind Type, c *cell) parquet.Value {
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
