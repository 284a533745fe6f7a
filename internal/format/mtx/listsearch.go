package mtx

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/blob"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

// A candidate is a file that may be one of a matrix's lists.
type candidate struct {
	listName
	*list
	// singleCell is set if its name or content shows that the matrix has cells and genes, as "features" or "rows" does not.
	singleCell bool
	elsewhere  bool  // it is named for another sample
	refusal    error // why it cannot be a list, or nil
}

func (c *candidate) fits(n int64) bool { return c.refusal == nil && c.list.fits(n) }

// A listSearch looks for one matrix's lists.
type listSearch struct {
	rowwise.Shape
	candidates []*candidate // the likeliest first
}

// searchLists pairs a matrix with two of the files, by their lengths, names and content. Features may be those of another
// sample, since a series often lists them once. Cells may not, since plates and unfiltered runs are equally long.
func searchLists(ctx context.Context, path string, files []string) (pairing, error) {
	var own, others []listName
	words := wordsOf(path)
	for _, file := range files {
		name, ok := nameAsList(file, words)
		switch {
		case !ok || blob.IsHidden(filepath.Base(file)):
		case belongsElsewhere(name, path, files):
			others = append(others, name)
		default:
			own = append(own, name)
		}
	}
	if own == nil && others == nil {
		return pairing{}, nil
	}
	size, ok, err := shapeOf(ctx, path)
	if !ok {
		return pairing{}, err
	}
	s := &listSearch{Shape: size}
	isOfFeatures := func(n listName) bool { return n.kind == ofFeatures }
	otherFeatures := slices.DeleteFunc(slices.Clone(others), func(n listName) bool { return !isOfFeatures(n) })
	// Other samples' lists are read only if they are needed.
	for step, names := range [][]listName{own, otherFeatures, slices.DeleteFunc(others, isOfFeatures)} {
		if err := s.add(ctx, names, step > 0); err != nil {
			return pairing{}, err
		}
		if p := s.pair(); p.Cells != "" || p.doubt != nil {
			return p, nil
		}
	}
	return s.doubt(), nil
}

// peek calls read with a file's bytes. It reports false for a file that read refuses, and for a pipe, which reading would use up.
func peek(ctx context.Context, path string, read func(*format.Source) error) (bool, error) {
	if !store.IsRemote(path) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false, nil
		}
	}
	b, err := blob.Open(ctx, path, nil)
	if err == nil {
		defer b.Close()
		src := blob.Source(ctx, path, b)
		err = src.Cause(read(src))
	}
	if errors.Is(err, invalid.Err) {
		return false, nil
	}
	return err == nil, err
}

// shapeOf reports false for a matrix without a sound header, which is left for its reader to refuse.
func shapeOf(ctx context.Context, path string) (s rowwise.Shape, ok bool, err error) {
	ok, err = peek(ctx, path, func(src *format.Source) error {
		m, err := openMTX(src)
		if err == nil {
			s = m.Shape
		}
		return err
	})
	return s, ok, err
}

func (s *listSearch) add(ctx context.Context, names []listName, elsewhere bool) error {
	for _, name := range names {
		c := &candidate{listName: name, elsewhere: elsewhere}
		_, err := peek(ctx, name.path, func(src *format.Source) error {
			c.list, c.refusal = scanList(src, s.Shape)
			return c.refusal
		})
		if err != nil {
			return err
		}
		// A map of these cells is as long as their list.
		if c.list == nil || len(c.sample) > 0 && slices.Contains(c.sample[0].Cells, "tsne1") {
			continue
		}
		byContent := c.kindByContent()
		c.kind = cmp.Or(c.kind, byContent)
		c.singleCell = byContent != ofEither || c.kind != ofEither && !hasAny(c.words, naming.SetOf("feature features"))
		s.candidates = append(s.candidates, c)
	}
	slices.SortStableFunc(s.candidates, compareCandidates)
	return nil
}

// compareCandidates puts first the list that is named most closely for the matrix, and then the one named most plainly.
func compareCandidates(a, b *candidate) int {
	order := func(c *candidate) []int {
		if c.elsewhere {
			return []int{unrelated}
		}
		return []int{c.distance, c.rank, -int(c.kind), len(c.words), slices.Index(c.words, "ids")}
	}
	return slices.Compare(order(a), order(b))
}

// fitting returns the candidates that have n entries and pass a test.
func (s *listSearch) fitting(n int64, test func(*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return !c.fits(n) || !test(c) })
}

func ofKind(kind listKind) func(*candidate) bool {
	return func(c *candidate) bool { return c.kind == kind }
}

// pair returns the likeliest two lists that fit the matrix, whichever way it lies.
func (s *listSearch) pair() pairing {
	for _, size := range []rowwise.Shape{s.Transposed(), s.Shape} {
		cells := s.fitting(size.Rows, func(c *candidate) bool { return c.kind != ofFeatures && !c.elsewhere })
		if len(cells) == 0 {
			continue
		}
		features := s.fitting(size.Columns, func(c *candidate) bool {
			return c.kind == ofFeatures || c.kind == ofEither && c.namesAxis() && !c.elsewhere && c != cells[0]
		})
		if len(features) == 0 || !cells[0].singleCell && !features[0].singleCell {
			continue
		}
		if doubt := cmp.Or(s.checkAlike(cells), s.checkAlike(features)); doubt != nil {
			return pairing{doubt: doubt}
		}
		return pairing{Features: features[0].path, Cells: cells[0].path, rowsAreCells: size == s.Shape}
	}
	return pairing{}
}

// checkAlike refuses lists that are equally likely, unless they are copies.
func (s *listSearch) checkAlike(lists []*candidate) error {
	for _, other := range lists[1:] {
		if compareCandidates(lists[0], other) == 0 && other.digest != lists[0].digest {
			return invalid.Errorf("%s and %s both fit %s, and they differ; move the wrong one out of the folder",
				lists[0].path, other.path, s.Name)
		}
	}
	return nil
}

// doubt says what keeps the candidates from being a pair, unless they seem to have nothing to do with the matrix.
func (s *listSearch) doubt() pairing {
	for _, size := range []rowwise.Shape{s.Transposed(), s.Shape} {
		cells, features := s.fitting(size.Rows, ofKind(ofCells)), s.fitting(size.Columns, ofKind(ofFeatures))
		if len(cells) > 0 && len(features) > 0 {
			return pairing{doubt: invalid.Errorf("%s fits %s, but is named for another sample; if it lists this one's cells, copy it to %s",
				cells[0].path, s.Name, s.listPath("barcodes"))}
		}
	}
	cells, features := s.namedAlike(ofCells), s.namedAlike(ofFeatures)
	// A long list that has lost a line is still this matrix's.
	const long = 20
	fitsAnAxis := func(c *candidate) bool {
		return slices.ContainsFunc([]int64{s.Rows, s.Columns}, func(n int64) bool { return c.fits(n) || n > long && c.fits(n-1) })
	}
	if cells != nil && features != nil && s.Rows != s.Columns && (fitsAnAxis(cells) || fitsAnAxis(features)) {
		return pairing{doubt: cmp.Or(features.refusal, cells.refusal, mismatch(s.Shape, features.list, cells.list))}
	}
	if s.Rows == s.Columns {
		return pairing{} // such as a graph of the cells
	}
	if found := s.fitting(s.Columns, ofKind(ofCells)); len(found) > 0 {
		return s.oneFits(found[0], "column", "features", ", or pass --transpose")
	}
	if found := s.fitting(s.Rows, ofKind(ofFeatures)); len(found) > 0 {
		return s.oneFits(found[0], "row", "barcodes", ", or pass --transpose")
	}
	if found := s.fitting(s.Columns, ofKind(ofFeatures)); len(found) > 0 {
		p := s.oneFits(found[0], "column", "barcodes", "")
		p.rowsAreCells = true
		return p
	}
	return pairing{}
}

func (s *listSearch) oneFits(c *candidate, axis, missing, otherAdvice string) pairing {
	doubt := invalid.Errorf("%s has a line for each %s of %s, but no list of %s fits it; put one at %s%s",
		c.path, axis, s.Name, missing, s.listPath(missing), otherAdvice)
	return pairing{doubt: doubt, oneFits: true}
}

// namedAlike returns the likeliest list of a kind that has the matrix's own sample in its name, or nil.
func (s *listSearch) namedAlike(kind listKind) *candidate {
	for _, c := range s.candidates {
		if c.kind == kind && c.distance == 0 {
			return c
		}
	}
	return nil
}

// listPath returns a name for a list that no other sample's could be taken for.
func (s *listSearch) listPath(kind string) string {
	if prefix, ok := MatrixPrefix(s.Name); ok {
		return prefix + kind + ".tsv"
	}
	stem := strings.TrimSuffix(s.Name, ".gz")
	return strings.TrimSuffix(stem, filepath.Ext(stem)) + "." + kind + ".tsv"
}
