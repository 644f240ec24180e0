package export

import (
	"encoding/json"
	"io"
)

// openJSONL writes one object a line, with every field. An unknown value is null.
func openJSONL(w io.Writer, file File) encoder {
	fields := file.Table.Fields
	return &lines{w: w, row: func(line []byte, cells []cell) []byte {
		opening := byte('{')
		for i, c := range cells {
			line = append(append(append(line, opening, '"'), fields[i].Name...), '"', ':')
			opening = ','
			switch kind := fields[i].Type; {
			case !c.known:
				line = append(line, "null"...)
			case kind == String:
				encoded, _ := json.Marshal(c.text) // a string always encodes
				line = append(line, encoded...)
			case kind == Date, kind == Datetime:
				line = append(appendPlain(append(line, '"'), kind, c), '"')
			default:
				line = appendPlain(line, kind, c)
			}
		}
		return append(line, '}', '\n')
	}}
}
