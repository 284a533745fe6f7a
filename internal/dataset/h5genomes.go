package dataset

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/transpose"
)

// readGenomes puts the matrices of a version 2 file side by side. Cell Ranger filters each genome's barcodes
// on their own, so the rows are matched by barcode.
func readGenomes(ctx context.Context, matrices []rangerMatrix, opts Options, emit emitFunc) (*Table, error) {
	var genes geneList
	barcodes := newLabelBuilder("") // its levels are the table's ids, and its codes the row of each matrix's each barcode
	for _, m := range matrices {
		listed, err := m.list("barcodes", m.rows)
		if err != nil {
			return nil, err
		}
		if distinct := len(NewLabel("", listed).Levels); distinct < len(listed) {
			return nil, m.corrupt("a genome lists %d barcodes, of which %d are distinct", len(listed), distinct)
		}
		for _, barcode := range listed {
			barcodes.add(barcode)
		}
		ids := make([]string, m.columns)
		copy(ids, m.genes.ids)
		genes.names, genes.ids = append(genes.names, m.genes.names...), append(genes.ids, ids...)
	}
	t := &Table{Rows: int64(len(barcodes.Levels))}
	t.IDs = barcodes.Levels
	if len(barcodes.Codes) < len(matrices)*len(t.IDs) {
		t.notef("the genomes list different barcodes, and a cell has zero counts in a genome that does not list it")
	}
	whole := shape{matrices[0].name, t.Rows, int64(len(genes.names))}
	if err := checkShape(whole.name, whole.rows, len(genes.names)); err != nil {
		return nil, err
	}
	keep, err := genes.choose(whole.name, opts, t)
	if err != nil {
		return nil, err
	}
	return t, whole.gather(ctx, selecting(emit, keep, len(genes.names)), func(entries *transpose.Sorter) error {
		return addSideBySide(ctx, entries, matrices, barcodes.Codes)
	})
}

// addSideBySide takes the row of the result for each row of each matrix in turn.
func addSideBySide(ctx context.Context, entries *transpose.Sorter, matrices []rangerMatrix, rows []int32) error {
	var firstColumn uint32
	for _, m := range matrices {
		err := m.emitRows(ctx, func(row matrix.Row) error {
			for e, column := range row.Columns {
				if err := entries.Add(uint32(rows[0]), firstColumn+column, row.Values[e]); err != nil {
					return err
				}
			}
			rows = rows[1:]
			return nil
		})
		if err != nil {
			return err
		}
		firstColumn += uint32(m.columns)
	}
	return nil
}
