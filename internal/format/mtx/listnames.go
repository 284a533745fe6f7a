package mtx

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/naming"
)

// MatrixPrefix returns what comes before "matrix.mtx" in the path of a matrix that is named as Cell Ranger names it.
func MatrixPrefix(path string) (prefix string, ok bool) {
	return strings.CutSuffix(strings.TrimSuffix(path, ".gz"), "matrix.mtx")
}

// RangerLists returns where Cell Ranger would put the features and the barcodes of a matrix, the likeliest first.
func RangerLists(path string) (features, barcodes []string) {
	prefix, ok := MatrixPrefix(path)
	if !ok {
		return nil, nil
	}
	return listsWithPrefix(prefix, strings.HasSuffix(path, ".gz"))
}

func listsWithPrefix(prefix string, gzipped bool) (features, barcodes []string) {
	suffixes := []string{".tsv", ".tsv.gz"}
	if gzipped {
		slices.Reverse(suffixes)
	}
	for _, suffix := range suffixes {
		features = append(features, prefix+"features"+suffix, prefix+"genes"+suffix)
		barcodes = append(barcodes, prefix+"barcodes"+suffix)
	}
	return features, barcodes
}

// IsMatrix reports whether a path ends in .mtx or .mtx.gz.
func IsMatrix(path string) bool {
	ext, _ := format.Extension(path)
	return ext == ".mtx"
}

// A listKind is what a list names.
type listKind int

const (
	ofEither listKind = iota
	ofCells
	ofFeatures
)

var (
	rowWords      = naming.SetOf("row rows")
	columnWords   = naming.SetOf("col cols column columns")
	metadataWords = naming.SetOf("meta metadata info anno annot annotate annotation annotations")
	// kindWords are the words that name a list, the surest first.
	kindWords = []struct {
		kind  listKind
		words map[string]bool
	}{
		{ofCells, naming.SetOf("barcode barcodes bc bcs")},
		{ofCells, naming.SetOf("cell cells cellid cellids cellinfo cellmeta obs coldata spots")},
		{ofFeatures, naming.SetOf("feature features")},
		{ofFeatures, naming.SetOf("gene genes geneid geneids geneinfo genelist var rowdata peak peaks regions bins transcripts")},
	}
	// plainWords tell neither a list's kind nor its sample.
	plainWords = naming.SetOf("matrix mat mtx sparse count counts umi umis dge expression name names symbols id ids index list all x by")
	// layerWords tell apart the matrices of one sample.
	layerWords = naming.SetOf("spliced unspliced ambiguous mature nascent nucleus total uniqueandmult em uniform rescue propunique " +
		"raw data norm normalized normalised log lognorm scaled")

	listExtensions = naming.SetOf(".tsv .csv .txt .tab .bed")
	axisExtensions = naming.SetOf(".mtx_rows .mtx_cols .rows .cols .rownames .colnames")
	// runTogether sets apart the words that people also write without a separator.
	runTogether = strings.NewReplacer("barcodes", " barcodes ", "barcode", " barcode ", "features", " features ", "feature", " feature ",
		"genes", " genes ", "matrix", " matrix ", "names", " names ", "name", " name ", "counts", " counts ", "count", " count ")
)

// wordsOf splits a file's name, without its folder. Of its extension only a word for an axis stays, as in counts.mtx_rows.
func wordsOf(path string) []string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	if ext := filepath.Ext(name); !axisExtensions[ext] {
		name = strings.TrimSuffix(name, ext)
	}
	return strings.FieldsFunc(runTogether.Replace(name), func(r rune) bool { return r == '_' || r == '-' || r == '.' || r == ' ' })
}

func hasAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// sampleOf returns the words of a file's name that can tell one sample from another.
func sampleOf(path string) []string { return sampleIn(wordsOf(path)) }

func sampleIn(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, rank := kindIn([]string{word})
		return rank < len(kindWords) || plainWords[word] || rowWords[word] || columnWords[word] || metadataWords[word]
	})
}

// kindIn returns the one kind that the words name, and its place in kindWords. Without one, the place is past the end.
func kindIn(words []string) (kind listKind, rank int) {
	rank = len(kindWords)
	for i, k := range kindWords {
		switch {
		case !hasAny(words, k.words):
		case kind == ofEither:
			kind, rank = k.kind, i
		case kind != k.kind:
			return ofEither, len(kindWords)
		}
	}
	return kind, rank
}

// without removes each of the others once.
func without(words, others []string) []string {
	words = slices.Clone(words)
	for _, other := range others {
		if i := slices.Index(words, other); i >= 0 {
			words = slices.Delete(words, i, i+1)
		}
	}
	return words
}

// unrelated is the distance between the names of two samples.
const unrelated = 1 << 30

// nameDistance is how many words one file's sample has beyond the other's, if it has all of those in order.
func nameDistance(a, b string) int { return sampleDistance(sampleOf(a), sampleOf(b)) }

func sampleDistance(short, long []string) int {
	if len(short) > len(long) {
		short, long = long, short
	}
	distance := len(long) - len(short)
	for _, word := range long {
		if len(short) > 0 && short[0] == word {
			short = short[1:]
		}
	}
	if len(short) > 0 {
		return unrelated
	}
	return distance
}

// A listName is what a file's name says of it as a list of one matrix.
type listName struct {
	path     string
	words    []string // beyond the matrix's, so that in cells_x_genes.barcodes.txt only "barcodes" counts
	kind     listKind
	rank     int // lower for a surer word
	distance int
}

// nameAsList takes the words of the matrix's name. It reports false for a file that is not named like a list.
func nameAsList(path string, matrix []string) (listName, bool) {
	if ext, _ := format.Extension(path); !listExtensions[ext] && !axisExtensions[ext] && ext != "" {
		return listName{}, false
	}
	words := wordsOf(path)
	n := listName{path: path, words: without(words, matrix), distance: sampleDistance(sampleIn(words), sampleIn(matrix))}
	n.kind, n.rank = kindIn(n.words)
	if n.kind == ofEither && !n.namesAxis() {
		n.kind, n.rank = kindIn(words)
	}
	return n, n.kind != ofEither || n.namesAxis() || hasAny(n.words, metadataWords)
}

func (n listName) namesAxis() bool { return hasAny(n.words, rowWords) || hasAny(n.words, columnWords) }

// belongsElsewhere reports whether a list is named for another sample than the matrix, or more closely for another of the files.
func belongsElsewhere(list listName, matrix string, files []string) bool {
	if list.distance == unrelated {
		return true
	}
	more := without(sampleOf(matrix), sampleOf(list.path))
	if len(more) == list.distance && !slices.ContainsFunc(more, func(word string) bool { return !layerWords[word] }) {
		return false
	}
	sample := sampleOf(list.path)
	return slices.ContainsFunc(files, func(other string) bool {
		return IsMatrix(other) && sampleDistance(sample, sampleOf(other)) < list.distance
	})
}

var (
	cellsByGenes = regexp.MustCompile(`\bcells? (x|by) (gene|feature|peak)`)
	genesByCells = regexp.MustCompile(`\b(gene|feature|peak)s? (x|by) cell`)
)

// cellsAreColumnsByName says what the files' names tell of a matrix's axes, if anything.
func cellsAreColumnsByName(matrix, features, cells string) (areColumns, known bool) {
	words := wordsOf(matrix)
	ofCells, ofFeatures := without(wordsOf(cells), words), without(wordsOf(features), words)
	switch name := strings.Join(words, " "); {
	case IsRangerTrio(matrix, features, cells), hasAny(ofCells, columnWords), hasAny(ofFeatures, rowWords), genesByCells.MatchString(name):
		return true, true
	case hasAny(ofCells, rowWords), hasAny(ofFeatures, columnWords), cellsByGenes.MatchString(name):
		return false, true
	}
	return false, false
}

// IsRangerTrio reports whether three files are named as Cell Ranger names a matrix and its lists.
func IsRangerTrio(matrix, features, cells string) bool {
	featurePaths, barcodePaths := RangerLists(matrix)
	return slices.Contains(featurePaths, features) && slices.Contains(barcodePaths, cells)
}
