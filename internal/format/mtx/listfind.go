package mtx

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

// A pairing is the two lists of a Matrix Market file, or neither.
type pairing struct {
	Features, Cells string // paths
	// doubt is set if there is no pair, though the files beside the matrix show that it has cells and features.
	doubt error
	// oneFits is set if the doubt is that only one list fits.
	oneFits bool
	// rowsAreCells is set if what fits allows the matrix to have a row for each cell.
	rowsAreCells bool
}

// FindLists pairs an input with the lists beside it, if it is a Matrix Market file that has any.
// One with doubtful lists is read alone only if it is known which way it lies.
func FindLists(ctx context.Context, path string, opts dataset.Options) (pairing, error) {
	if !IsMatrix(path) {
		return pairing{}, nil
	}
	// Cell Ranger's names are tried first, since on S3 they need no right to list the bucket.
	featurePaths, barcodePaths := RangerLists(path)
	features, featuresErr := firstPresent(ctx, featurePaths)
	cells, cellsErr := firstPresent(ctx, barcodePaths)
	if features != "" && cells != "" {
		return pairing{Features: features, Cells: cells}, nil
	}
	files, err := filesBeside(ctx, path)
	if err != nil {
		return pairing{}, err
	}
	p, err := searchLists(ctx, path, files)
	switch {
	case err == nil && p.Cells != "" && opts.Untransposed && !p.rowsAreCells:
		return pairing{}, nil
	case err != nil || p.Cells != "":
		return p, err
	case featuresErr != nil || cellsErr != nil:
		return p, cmp.Or(featuresErr, cellsErr)
	case p.doubt != nil && !p.oneFits && features+cells != "":
		return p, p.doubt
	case features != "":
		return p, invalid.Errorf("%s has %s beside it, but not %s; a 10x matrix needs both", path, features, barcodePaths[0])
	case cells != "":
		return p, invalid.Errorf("%s has %s beside it, but not %s; a 10x matrix needs both", path, cells, featurePaths[0])
	case opts.Transpose || opts.Untransposed || p.rowsAreCells:
		return pairing{}, nil
	}
	return p, p.doubt
}

// firstPresent returns "" if none of the paths is there. Without the right to list, S3 calls a missing object forbidden.
func firstPresent(ctx context.Context, paths []string) (_ string, forbidden error) {
	for _, path := range paths {
		if !store.IsRemote(path) {
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
			continue
		}
		switch _, err := store.OpenRemote(ctx, path); {
		case err == nil:
			return path, nil
		case errors.Is(err, fs.ErrPermission):
			forbidden = cmp.Or(forbidden, err)
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return "", forbidden
}

// filesBeside returns the files in a matrix's folder. If that may not be listed, they are the lists of usual names that are there.
func filesBeside(ctx context.Context, path string) (files []string, err error) {
	folder, name := filepath.Split(path)
	if store.IsRemote(path) {
		files, err = store.ListBeside(ctx, path)
	} else {
		files, err = filesIn(folder)
	}
	if err == nil || store.IsRemote(path) && !errors.Is(err, fs.ErrPermission) {
		return files, err
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".mtx")
	features, cells := listsWithPrefix(folder, stem+".mtx" != name)
	for _, paths := range [][]string{append(features, folder+stem+".genes.txt"), append(cells, folder+stem+".barcodes.txt")} {
		found, err := firstPresent(ctx, paths)
		if found != "" {
			files = append(files, found)
		} else if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	return files, nil
}

// filesIn returns, sorted, the files of a folder whose path is empty or ends in a separator.
func filesIn(folder string) (files []string, err error) {
	entries, err := os.ReadDir(cmp.Or(folder, "."))
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, folder+entry.Name())
		}
	}
	return files, err
}

// pairAmong is FindLists for a folder whose files are known. It leaves every doubt to its caller.
func pairAmong(ctx context.Context, path string, files []string) (pairing, error) {
	isThere := func(list string) bool { return slices.Contains(files, list) }
	features, cells := RangerLists(path)
	i, j := slices.IndexFunc(features, isThere), slices.IndexFunc(cells, isThere)
	if i >= 0 && j >= 0 {
		return pairing{Features: features[i], Cells: cells[j]}, nil
	}
	return searchLists(ctx, path, files)
}

// Lists returns the lists that reading these inputs may open.
func Lists(ctx context.Context, paths []string) (lists []string, err error) {
	for _, path := range paths {
		p, err := FindLists(ctx, path, dataset.Options{Transpose: true})
		if err != nil {
			return nil, err
		}
		if p.Cells != "" {
			lists = append(lists, p.Features, p.Cells)
		}
	}
	return lists, nil
}
