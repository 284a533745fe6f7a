package store

// Free returns the bytes that a store has room for, if it is a folder on a disk that says.
func Free(s Store) (bytes int64, known bool) {
	switch s := s.(type) {
	case *Meter:
		return Free(s.inner)
	case folder:
		bytes, err := freeBytes(s.root)
		return bytes, err == nil
	}
	return 0, false
}
