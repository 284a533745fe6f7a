// Package store keeps named objects in a folder or under a prefix of an S3 bucket.
//
// Both kinds behave alike: an object appears whole or not at all, and any number of
// goroutines and processes may share one store. A store neither syncs to disk nor
// checks what it returns, so callers put a checksum inside each object.
//
// Names are slash-separated and relative. As in a file system, a name must not also
// be the folder of another: "a" and "a/b" cannot both exist.
package store
