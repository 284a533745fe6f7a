//go:build !windows

package outfile

// checkReplaceable has nothing to find where a file that is open can be replaced.
func checkReplaceable(string) error { return nil }
