package dataset

import (
	"context"
	"path/filepath"

	"github.com/sneq/sneq/internal/invalid"
)

// tenX is what its lists say of a matrix of cells and features.
type tenX struct {
	geneList
	transposed bool // the cells are the file's columns, as Cell Ranger writes them
}

func read10x(ctx context.Context, m *mtxFile, src *source, opts Options, emit emitFunc) (*Table, error) {
	t := &Table{}
	lists, err := readLists(m, src, opts, t)
	if err != nil {
		return nil, err
	}
	keep, err := lists.choose(src.features.name, opts, t)
	if err != nil {
		return nil, err
	}
	return t, m.emitRows(ctx, lists.transposed, selecting(emit, keep, len(lists.names)))
}

// readLists holds the lists to the matrix's header, and gives t its rows.
func readLists(m *mtxFile, src *source, opts Options, t *Table) (x tenX, err error) {
	features, err := scanList(src.features, m.shape)
	if err != nil {
		return x, err
	}
	cells, err := scanList(src.barcodes, m.shape)
	if err != nil {
		return x, err
	}
	if x.transposed, err = cellsAreColumns(m.shape, features, cells, opts); err != nil {
		return x, err
	}
	if !isRangerTrio(m.name, features.src.name, cells.src.name) {
		t.notef("the cells of %s are named by %s, and its features by %s",
			quote(filepath.Base(m.name)), quote(filepath.Base(cells.src.name)), quote(filepath.Base(features.src.name)))
	}
	if !x.transposed {
		t.notef("the matrix has a row for each barcode, and is read that way")
	}
	s := m.oriented(x.transposed)
	t.Rows = s.rows
	if features.records > s.columns {
		t.notef("the first line of the features is skipped as a header")
	}
	if cells.records > s.rows {
		t.notef("the first line of the barcodes is skipped as a header")
	}
	if x.geneList, err = features.table(s.columns).genes(opts); err != nil {
		return x, err
	}
	table := cells.table(s.rows)
	x.labels = table.headings
	return x, table.annotate(t, opts)
}

// cellsAreColumns goes by the lists' lengths. Where those fit either way, it goes by --transpose or the files' names.
func cellsAreColumns(s shape, features, cells *list, opts Options) (bool, error) {
	asColumns, asRows := features.fits(s.rows) && cells.fits(s.columns), features.fits(s.columns) && cells.fits(s.rows)
	switch {
	case !asColumns && !asRows:
		return false, misfit(s, features, cells)
	case !asColumns && opts.Transpose:
		return false, invalid.Errorf("%s has a row for each cell in %s; leave out --transpose", s.name, cells.src.name)
	case !asColumns || !asRows || opts.Transpose:
		return asColumns, nil
	case opts.Untransposed && !isRangerTrio(s.name, features.src.name, cells.src.name):
		return false, nil
	}
	areColumns, known := cellsAreColumnsByName(s.name, features.src.name, cells.src.name)
	if !known {
		return false, invalid.Errorf("%s is %d x %d, so the lengths of its lists do not tell which way it lies; "+
			"pass --transpose if its columns are the cells, or --transpose=false if its rows are", s.name, s.rows, s.columns)
	}
	return areColumns, nil
}

func misfit(s shape, features, cells *list) error {
	cure := "use three files of one run, with a line for each feature or barcode"
	for _, pair := range [][2]*list{{features, cells}, {cells, features}} {
		l, other := pair[0], pair[1]
		isOneOver := l.records == s.rows+1 && other.fits(s.columns) || l.records == s.columns+1 && other.fits(s.rows)
		if l.hasSureHeader() {
			cure += "; the first line of " + l.src.name + " is a header"
		} else if isOneOver {
			cure += "; if the first line of " + l.src.name + " is a header, remove it"
		}
	}
	return invalid.Errorf("%s is %d x %d, but %s lists %d features and %s lists %d barcodes; %s",
		s.name, s.rows, s.columns, features.src.name, features.records, cells.src.name, cells.records, cure)
}
