package dataset

import (
	"regexp"
	"slices"

	"github.com/sneq/sneq/internal/anndata"
)

var (
	// These match the headings of a gene table's columns. Concatenating AnnData objects adds a batch's number.
	geneIDHeading = regexp.MustCompile(`(?i)^((gene|feature)[_. ]?ids?|ensembl[_. ]?(gene)?[_. ]?(ids?)?|ids?|accession)(-\d+)?$`)
	symbolHeading = regexp.MustCompile(`(?i)^(gene|(gene|feature|hgnc|mgi|gene_short|external_gene)?[_. ]?(name|symbol)s?)(-\d+)?$`)

	ensemblID = regexp.MustCompile(`ENS[A-Z]+\d{11}`)
)

// mostly reports whether over half of the first values match.
func mostly(values []string, match func(string) bool) bool {
	const sampled = 1000
	values = values[:min(len(values), sampled)]
	matches := 0
	for _, value := range values {
		if match(value) {
			matches++
		}
	}
	return 2*matches > len(values)
}

// otherNames returns the genes' ids if their names are symbols, or the reverse. It is nil if var has no such column.
func otherNames(names []string, genes *anndata.Frame) []string {
	if genes == nil {
		return nil
	}
	headings := []*regexp.Regexp{geneIDHeading, symbolHeading}
	if mostly(names, ensemblID.MatchString) {
		slices.Reverse(headings)
	}
	for _, heading := range headings {
		for _, name := range genes.Columns {
			if !heading.MatchString(name) {
				continue
			}
			aliases := aliasesOf(names, readableText(genes, name))
			if mostly(aliases, func(alias string) bool { return alias != "" }) {
				return aliases
			}
		}
	}
	return nil
}

// readableText returns nil for a column that has numbers or cannot be read, since the matrix does not depend on it.
func readableText(frame *anndata.Frame, name string) []string {
	column, err := frame.Column(name)
	if err != nil || column.Numeric() {
		return nil
	}
	values, err := column.Strings()
	if err != nil {
		return nil
	}
	return values
}
