package plot

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
)

//go:embed page/*.html page/*.css page/*.js
var pageFiles embed.FS

// writePage writes one HTML file that needs no other. Its policy lets the browser run its own
// script and style, and fetch nothing.
func writePage(w io.Writer, f Figure) error {
	page, pageErr := template.ParseFS(pageFiles, "page/page.html")
	style, styleErr := joinFiles("page/*.css")
	script, scriptErr := joinFiles("page/*.js")
	data, dataErr := newPageData(f, pageRows(f))
	if err := cmp.Or(pageErr, styleErr, scriptErr, dataErr); err != nil {
		return err
	}
	title := f.Title
	if len(f.Maps) == 1 {
		title = cmp.Or(title, f.Maps[0].Title)
	}
	sample := ""
	if data.Rows < data.Total {
		sample = fmt.Sprintf("a random sample of %s of the %s rows", commas(data.Rows), commas(data.Total))
		if f.Log != nil {
			f.Log.Info("the page shows " + sample + "; a .png or .svg shows them all")
		}
	}
	return page.Execute(w, map[string]any{
		"Policy": fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'",
			hashSource(script), hashSource(style)),
		"Title":  cmp.Or(printable(title), "t-SNE"),
		"Size":   countRows(data.Total),
		"Sample": sample,
		"Style":  template.CSS(style),
		"Script": template.JS(script),
		"Data":   data,
	})
}

func joinFiles(pattern string) (string, error) {
	names, err := fs.Glob(pageFiles, pattern)
	var joined []byte
	for _, name := range names {
		content, readErr := pageFiles.ReadFile(name)
		joined, err = append(joined, content...), cmp.Or(err, readErr)
	}
	// A checkout on Windows may have added these, and a browser hashes the text without them.
	return strings.ReplaceAll(string(joined), "\r", ""), err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A page is held to these, since a browser keeps all of it in memory, and its data in one string.
const (
	maxPageRows  = 1_000_000
	maxPageBytes = 200e6
)

// pageRows returns how many of a figure's rows its page has room for.
func pageRows(f Figure) int {
	const numberBytes = 4 * 4.0 / 3 // in base64
	rows := float64(f.rows())
	size := numberBytes*rows + textBytes(f.IDs)
	for _, m := range f.Maps {
		size += numberBytes * rows * float64(m.Dims)
	}
	for _, l := range f.Labels {
		size += numberBytes / 4 * rows * float64(integerBytes(len(l.Levels)))
		size += textBytes(l.Levels)
	}
	return int(max(1, min(rows, maxPageRows, rows*maxPageBytes/size)))
}

func textBytes(texts []string) float64 {
	size := 0
	for _, text := range texts {
		size += len(text) + len(`"",`)
	}
	return float64(size)
}
