package mtx

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/invalid"
)

// splicing matches the words by which the lists of one sample differ, where each matrix of RNA velocity has its own.
var splicing = regexp.MustCompile(`(?i)(un)?spliced|ambiguous`)

func hasRangerName(path string) bool {
	_, ok := MatrixPrefix(path)
	return ok
}

// MatricesAmong returns a matrix for each sample among a folder's sorted files: those that are named as Cell Ranger
// names them, and others that have lists. Of two that differ only in being gzipped, it takes the gzipped one.
func MatricesAmong(ctx context.Context, files []string) ([]string, error) {
	matrices := slices.DeleteFunc(slices.Clone(files), func(p string) bool {
		_, hasTwin := slices.BinarySearch(files, p+".gz")
		return !IsMatrix(p) || hasTwin
	})
	ranger := slices.IndexFunc(matrices, hasRangerName)
	if ranger >= 0 && len(matrices) == 1 {
		return matrices, nil
	}
	var samples []string
	layers, cellsOf := map[string][]string{}, map[string]string{} // the matrices of each sample, and the list of each matrix
	for _, m := range matrices {
		p, err := pairAmong(ctx, m, files)
		if err != nil {
			return nil, err
		}
		if p.doubt != nil && ranger < 0 {
			return nil, p.doubt
		}
		isInput := hasRangerName(m) || p.Cells != ""
		if isInput && ranger >= 0 && !hasRangerName(m) {
			isInput, err = hasSameFeatures(ctx, m, matrices[ranger])
			if err != nil {
				return nil, err
			}
		}
		if !isInput {
			continue
		}
		sample := m
		cellsOf[m] = p.Cells
		if p.Cells != "" {
			sample = splicing.ReplaceAllString(filepath.Base(p.Cells), "")
		}
		if layers[sample] == nil {
			samples = append(samples, sample)
		}
		layers[sample] = append(layers[sample], m)
	}
	var chosen []string
	for _, sample := range samples {
		m, err := mainLayer(layers[sample], cellsOf)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, m)
	}
	slices.Sort(chosen)
	return chosen, nil
}

// hasSameFeatures reports whether a matrix could be another sample beside Cell Ranger's, and is not another assay.
func hasSameFeatures(ctx context.Context, path, ranger string) (bool, error) {
	s, ok, err := shapeOf(ctx, path)
	if !ok {
		return false, err
	}
	like, ok, err := shapeOf(ctx, ranger)
	return ok && (s.Rows == like.Rows || s.Columns == like.Rows), err
}

// mainLayer picks, among matrices of the same cells, the one whose name says no more than its list's does.
func mainLayer(matrices []string, cellsOf map[string]string) (string, error) {
	plain := slices.DeleteFunc(slices.Clone(matrices), func(m string) bool {
		return nameDistance(m, cellsOf[m]) > 0 || splicing.MatchString(filepath.Base(m))
	})
	if slices.ContainsFunc(plain, hasRangerName) {
		plain = slices.DeleteFunc(plain, func(m string) bool { return !hasRangerName(m) })
	}
	switch {
	case len(matrices) == 1:
		return matrices[0], nil
	case len(plain) == 1:
		return plain[0], nil
	}
	var names []string
	for _, m := range matrices {
		names = append(names, filepath.Base(m))
	}
	return "", invalid.Errorf("%s are matrices of the same cells; name the one to map, such as %s",
		naming.QuoteList(names, 10), matrices[0])
}
