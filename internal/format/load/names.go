package load

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/blob"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// ReadNames reads a file that has a name on each line, or several with commas between.
func ReadNames(ctx context.Context, path string) (names []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read the list of names: %w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	in, err := format.OpenStream(ctx, path, file, 0)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(textscan.Decode(in))
	lines.Buffer(nil, format.MaxLineBytes)
	for lines.Scan() && len(names) <= format.MaxColumns {
		name := strings.Trim(naming.Tidy(lines.Text()), `",;`)
		if name != "" && !textscan.IsComment(textscan.Record{Cells: []string{name}}) {
			names = append(names, name)
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, invalid.Errorf("cannot read the names in %s: %w; give one on each line", path, lines.Err())
	case names == nil:
		return nil, invalid.Errorf("%s lists no names; give one on each line", path)
	}
	return names, format.CheckShape(path, 0, len(names))
}

// ColumnNames returns the header of a text file, or nil if it has none or cannot be read.
func ColumnNames(ctx context.Context, path string) (names []string) {
	b, err := blob.Open(ctx, path, nil)
	if err != nil {
		return nil
	}
	defer func() { _ = b.Close() }()
	in, err := blob.Source(ctx, path, b).Stream()
	if err != nil {
		return nil
	}
	head, _, err := textscan.ReadHead(in)
	if err != nil {
		return nil
	}
	if s := textscan.SplitHead(path, head, 0); len(s.Records) > 0 {
		for _, cell := range s.Records[0].Cells {
			names = append(names, naming.Tidy(cell))
		}
	}
	return names
}
