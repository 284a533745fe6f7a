package naming

import "regexp"

// AliasesOf returns the others where they differ from the names, or nil if none does.
func AliasesOf(names, others []string) (aliases []string) {
	for j, other := range others {
		if other == "" || other == names[j] {
			continue
		}
		if aliases == nil {
			aliases = make([]string, len(names))
		}
		aliases[j] = other
	}
	return aliases
}

// These match the headings of a gene table's columns. Concatenating AnnData objects adds a batch's number.
var (
	GeneIDHeading = regexp.MustCompile(`(?i)^((gene|feature)[_. ]?ids?|ensembl[_. ]?(gene)?[_. ]?(ids?)?|ids?|accession)(-\d+)?$`)
	SymbolHeading = regexp.MustCompile(`(?i)^(gene|(gene|feature|hgnc|mgi|gene_short|external_gene)?[_. ]?(name|symbol)s?)(-\d+)?$`)
)

// EnsemblID matches the id of a gene or transcript of any species.
var EnsemblID = regexp.MustCompile(`ENS[A-Z]+\d{11}`)

// Mostly reports whether over half of the first values match.
func Mostly(values []string, match func(string) bool) bool {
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
