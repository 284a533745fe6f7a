package dataset

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// ReadNames reads a file that has a name on each line, or several with commas between.
func ReadNames(ctx context.Context, path string) (names []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read the list of names: %w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	in, err := openInput(ctx, path, file, 0)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(decodeText(in))
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() && len(names) <= maxColumns {
		name := strings.Trim(tidyText(lines.Text()), `",;`)
		if name != "" && !isComment(record{cells: []string{name}}) {
			names = append(names, name)
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, invalid.Errorf("cannot read the names in %s: %w; give one on each line", path, lines.Err())
	case names == nil:
		return nil, invalid.Errorf("%s lists no names; give one on each line", path)
	}
	return names, checkShape(path, 0, len(names))
}

// ColumnNames returns the header of a text file, or nil if it has none or cannot be read.
func ColumnNames(ctx context.Context, path string) (names []string) {
	b, err := openBlob(ctx, path, nil)
	if err != nil {
		return nil
	}
	defer func() { _ = b.Close() }()
	in, err := blobSource(ctx, path, b).stream()
	if err != nil {
		return nil
	}
	head, _, err := readHead(path, decodeText(in))
	if err != nil {
		return nil
	}
	if s := splitHead(path, head, 0); len(s.records) > 0 {
		for _, cell := range s.records[0].cells {
			names = append(names, tidyText(cell))
		}
	}
	return names
}
