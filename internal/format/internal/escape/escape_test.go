package escape

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"
)

func TestOnlyInvalidBytesAreEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 细胞 \ufffd":    "naïve 细胞 \ufffd",
		"na\xefve":           `na\xEFve`,
		"\xd2-\xea\xeb":      `\xD2-\xEA\xEB`,
		"\xe7\xbb cut short": `\xE7\xBB cut short`,
		"ends in \xe7\xbb":   `ends in \xE7\xBB`,
	} {
		// Repeats take the text past the buffers of the library.
		text, want = strings.Repeat(text, 1000), strings.Repeat(want, 1000)
		if got := String(text); got != want {
			t.Errorf("String gives %.40q, want %.40q", got, want)
		}
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := io.ReadAll(transform.NewReader(r, Transformer{}))
			if err != nil || string(got) != want {
				t.Errorf("a stream gives %.40q and error %v, want %.40q", got, err, want)
			}
		}
	}
}
