package arrow

import (
	"encoding/base64"
	"encoding/binary"
)

// Arrow stores durations and periods as integers, and only its schema tells them from measurements.

const (
	extensionKey    = "ARROW:extension:name"
	periodExtension = "pandas.period"
)

// TimeColumns returns the names of those columns, from the Arrow schema in a Parquet file's metadata.
// The file can be read without that, so damage to it is no error.
func TimeColumns(encoded string) (names map[string]bool) {
	defer func() { _ = recover() }()
	names = map[string]bool{}
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(message) < 8 {
		return names
	}
	if binary.LittleEndian.Uint32(message) == 0xffffffff {
		message = message[4:]
	}
	rootTable(message[4:]).child(2).eachTable(1, func(field flatTable) { names[field.text(0)] = field.holdsTimes(1) })
	return names
}

// holdsTimes reports whether a field, or one within it, has durations or periods.
func (t flatTable) holdsTimes(depth int) bool {
	found := t.typeID() == arrowDuration
	t.eachTable(6, func(pair flatTable) { found = found || pair.text(0) == extensionKey && pair.text(1) == periodExtension })
	if depth < maxNesting {
		t.eachTable(5, func(child flatTable) { found = found || child.holdsTimes(depth+1) })
	}
	return found
}
