package store

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"
)

// tempPrefix starts the name of a file that is still being written.
const tempPrefix = ".sneq-tmp-"

// validName reports whether name stays inside a store and means the same on every system.
func validName(name string) bool {
	return name != "." && fs.ValidPath(name) && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl) &&
		!strings.Contains(name, tempPrefix)
}

func checkName(name string) error {
	if !validName(name) {
		return fmt.Errorf(`%q is not an object name: it must be a relative path with no "..", backslash or colon`, name)
	}
	return nil
}

// checkPrefix accepts the beginnings of valid names.
func checkPrefix(prefix string) error {
	if !validName(prefix + "x") {
		return fmt.Errorf("%q is not the start of an object name", prefix)
	}
	return nil
}

func checkRange(name string, offset, length int64) error {
	if offset < 0 || length < 0 {
		return fmt.Errorf("cannot read %d bytes at offset %d of %q: neither may be negative", length, offset, name)
	}
	return checkName(name)
}
