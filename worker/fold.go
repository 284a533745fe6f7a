package worker

import (
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/task"
)

// withoutFold returns the rows that are not in a fold, or all of them for fold 0. The first has the given number.
func withoutFold(rows matrix.Rows, first, fold int) matrix.Rows {
	if fold == 0 {
		return rows
	}
	kept := matrix.New(rows.Width, rows.Sparse())
	for i := range rows.Len() {
		if task.Fold(first+i) != fold {
			kept.Append(rows.Row(i))
		}
	}
	return kept
}
