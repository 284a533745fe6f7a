package task

import (
	"fmt"

	"github.com/sneq/sneq/internal/par"
)

// A Table is a run of shards in the store, each with BlockRows rows but for the last.
type Table struct {
	Prefix    string `json:"prefix"`
	Rows      int    `json:"rows"`
	BlockRows int    `json:"block_rows"`
}

// BlockRows returns the block size for a table: a power of two near 8√rows, so that a shuffle
// between all pairs of blocks makes a number of requests in step with the rows.
func BlockRows(rows int) int {
	size := 4096
	for size*size < 64*rows {
		size *= 2
	}
	return size
}

// Blocks returns the number of shards.
func (t Table) Blocks() int { return par.Count(t.Rows, t.BlockRows) }

// First returns the first row of a block, or Rows for the block after the last.
func (t Table) First(block int) int { return min(block*t.BlockRows, t.Rows) }

// Len returns the number of rows in a block.
func (t Table) Len(block int) int { return t.First(block+1) - t.First(block) }

// Object returns the name of a block's shard.
func (t Table) Object(block int) string { return fmt.Sprintf("%s-%05d.arrow", t.Prefix, block) }

// At returns a table with the same blocks under another prefix.
func (t Table) At(prefix string) Table {
	t.Prefix = prefix
	return t
}
