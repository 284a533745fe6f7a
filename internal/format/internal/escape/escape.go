// Package escape writes each byte that is not UTF-8 as \xNN, so that text in another encoding stays distinct.
package escape

import (
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// String returns valid UTF-8. Text that is valid already is unchanged.
func String(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	escaped, _, _ := transform.String(Transformer{}, text) // it fails only for want of room, which transform.String makes
	return escaped
}

// A Transformer does the same to a stream.
type Transformer struct{ transform.NopResetter }

// Transform implements transform.Transformer.
func (Transformer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	for read < len(src) {
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		text := src[read : read+size]
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(nil, `\x%02X`, src[read])
		}
		if len(text) > len(dst)-written {
			return written, read, transform.ErrShortDst
		}
		written += copy(dst[written:], text)
		read += size
	}
	return written, read, nil
}
