package dataset

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/store"
)

// Expand returns the tables that a command's arguments name. A folder stands for its 10x matrices, an S3 prefix
// for the tables under it, and a pattern with * for its matches in sorted order.
func Expand(ctx context.Context, args []string) (paths []string, err error) {
	for _, arg := range args {
		var found []string
		if store.IsRemote(arg) {
			found, err = expandRemote(ctx, arg)
		} else {
			found, err = expandLocal(arg)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	// A pattern also matches the lists beside a 10x matrix, which are no tables.
	lists, seen := map[string]bool{}, map[string]bool{}
	for _, p := range paths {
		for _, list := range Files([]string{p})[1:] {
			lists[list] = true
		}
		clean := p
		if !store.IsRemote(p) {
			clean = filepath.Clean(p)
		}
		if seen[clean] {
			return nil, invalid.Errorf("%s is among the inputs twice; name it once", displayName(p))
		}
		seen[clean] = true
	}
	return slices.DeleteFunc(paths, func(p string) bool { return lists[p] }), nil
}

// Files returns the paths, and then any others that reading them may open.
func Files(paths []string) []string {
	files := slices.Clone(paths)
	for _, p := range paths {
		features, barcodes := listPaths(p)
		files = append(append(files, features...), barcodes...)
	}
	return files
}

func expandLocal(arg string) (paths []string, err error) {
	matches := []string{arg}
	if _, err := os.Lstat(arg); err != nil && strings.Contains(arg, "*") {
		found, _ := filepath.Glob(filepath.Clean(arg)) // a malformed pattern matches nothing
		// As in the shell, * leaves out hidden files, and a final slash leaves out all but folders.
		matches = slices.DeleteFunc(found, func(p string) bool {
			return isHidden(filepath.Base(p)) || os.IsPathSeparator(arg[len(arg)-1]) && !isFolder(p)
		})
		if len(matches) == 0 {
			return nil, noMatch(arg)
		}
	}
	for _, match := range matches {
		if match == "-" || !isFolder(match) {
			paths = append(paths, match)
			continue
		}
		entries, err := os.ReadDir(match)
		if err != nil {
			return nil, invalid.Errorf("cannot read the input: %w; check the path", err)
		}
		var files []string
		for _, entry := range entries {
			if !isHidden(entry.Name()) {
				files = append(files, filepath.Join(match, entry.Name()))
			}
		}
		matrices := matricesAmong(files)
		if matrices == nil {
			return nil, invalid.Errorf("%s is a folder with no 10x matrix.mtx; name a file in it, or the folder that has the matrix", match)
		}
		paths = append(paths, matrices...)
	}
	return paths, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func noMatch(arg string) error {
	return invalid.Errorf("nothing matches %s; check the path", arg)
}

// matricesAmong returns the 10x matrices among sorted paths, and only the gzipped one of two that differ in that.
func matricesAmong(paths []string) (matrices []string) {
	for _, p := range paths {
		_, isMatrix := matrixPrefix(p)
		if _, hasTwin := slices.BinarySearch(paths, p+".gz"); isMatrix && !hasTwin {
			matrices = append(matrices, p)
		}
	}
	return matrices
}

// tablesAmong leaves out of sorted objects whatever lies beside or below a 10x matrix, such as its analysis.
func tablesAmong(objects []string) []string {
	matrices, folders := matricesAmong(objects), map[string]bool{}
	for _, m := range matrices {
		folders[path.Dir(m)] = true
	}
	return slices.DeleteFunc(objects, func(object string) bool {
		_, isMatrix := slices.BinarySearch(matrices, object)
		dir := path.Dir(object)
		if isMatrix {
			dir = path.Dir(dir)
		}
		for dir != "." && !folders[dir] {
			dir = path.Dir(dir)
		}
		return dir != "."
	})
}

// Covers reports whether an argument is a prefix or pattern that would take in a file, once that was written.
func Covers(arg, file string) bool {
	if store.IsRemote(arg) {
		_, ok := matchObject(arg, file)
		return ok
	}
	pattern, _ := filepath.Abs(arg)
	file, _ = filepath.Abs(file)
	ok, _ := filepath.Match(pattern, file)
	return ok && !isHidden(filepath.Base(file))
}

// asPrefix ends a bucket's bare address with a slash.
func asPrefix(arg string) string {
	if strings.Count(arg, "/") == 2 {
		return arg + "/"
	}
	return arg
}

// matchObject returns the part of an object's address that an argument stands for: all of it, or a prefix.
func matchObject(arg, object string) (match string, ok bool) {
	arg = asPrefix(arg)
	fixed, _, _ := strings.Cut(arg, "*")
	// Only * is special, since keys may hold anything.
	pattern := literal.Replace(strings.TrimSuffix(arg, "/"))
	parts, depth := strings.Split(object, "/"), strings.Count(pattern, "/")+1
	if len(parts) < depth || len(parts) == depth && strings.HasSuffix(arg, "/") {
		return "", false
	}
	match = strings.Join(parts[:depth], "/")
	// Spark and others leave such files as _SUCCESS and .crc among their parts.
	isClutter := slices.ContainsFunc(parts[strings.Count(fixed, "/"):], func(name string) bool { return isHidden(name) || strings.HasPrefix(name, "_") })
	ok, _ = path.Match(pattern, match)
	return match, ok && !isClutter
}

var literal = strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`)

func expandRemote(ctx context.Context, arg string) (paths []string, err error) {
	arg = asPrefix(arg)
	fixed, _, isPattern := strings.Cut(arg, "*")
	if !isPattern && !strings.HasSuffix(arg, "/") {
		return []string{arg}, nil
	}
	if strings.Count(fixed, "/") == 2 {
		return nil, invalid.Errorf("a bucket's name cannot be a pattern; write s3://BUCKET/PATTERN")
	}
	objects, err := store.ListRemote(ctx, fixed)
	if err != nil {
		return nil, err
	}
	var matches []string
	under := map[string][]string{} // by match: an object itself, or those under a prefix
	for _, object := range objects {
		if match, ok := matchObject(arg, object); ok {
			if under[match] == nil {
				matches = append(matches, match)
			}
			under[match] = append(under[match], object)
		}
	}
	for _, match := range matches {
		paths = append(paths, tablesAmong(under[match])...)
	}
	if paths == nil {
		return nil, noMatch(arg)
	}
	return paths, nil
}
