package mtx

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/pick"
	"github.com/sneq/sneq/internal/format/internal/tenx"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

var (
	typeHeading   = regexp.MustCompile(`(?i)^feature[_. ]?types?$`)
	genomeHeading = regexp.MustCompile(`(?i)^genome$`)
	featureTypes  = regexp.MustCompile(`(?i)^(gene expression|antibody capture|crispr guide capture|multiplexing capture|peaks)$`)
)

// featureColumns are the places of what a list says of its features, or -1.
type featureColumns struct {
	id, symbol, kind, genome int
	isBED                    bool // id is a chromosome, and the next two columns are a range on it
}

func (t listTable) headed(heading *regexp.Regexp) int {
	return slices.IndexFunc(t.headings, heading.MatchString)
}

// featureColumns goes by the headings, and else by Cell Ranger's order: id, symbol and type.
func (t listTable) featureColumns(wantsTypes bool) featureColumns {
	c := featureColumns{kind: t.headed(typeHeading), genome: t.headed(genomeHeading)}
	for j := 1; j < t.width && c.kind < 0; j++ {
		if naming.Mostly(textscan.ColumnOf(t.rows, j), featureTypes.MatchString) {
			c.kind = j
		}
	}
	first := 0
	if t.numbersItsLines() && c.kind != 1 && !t.isRange(1) {
		first = 1
	}
	if c.kind < 0 && t.isRange(first+1) {
		return featureColumns{id: first, symbol: -1, kind: -1, genome: -1, isBED: true}
	}
	if c.kind < 0 && c.genome != first+2 && (t.headings == nil || wantsTypes) {
		c.kind = first + 2
	}
	c.id, c.symbol = first, first+1
	if c.symbol == c.kind || c.symbol == c.genome || t.headings != nil && !t.holdsNames(c.symbol) {
		c.symbol = -1
	}
	id, symbol := t.headed(naming.GeneIDHeading), t.headed(naming.SymbolHeading)
	switch {
	case id >= 0 && symbol >= 0:
		c.id, c.symbol = id, symbol
	case id > first:
		c.id, c.symbol = id, first
	case symbol > first:
		c.symbol = symbol
	case symbol == first && c.symbol >= 0:
		c.id, c.symbol = c.symbol, symbol
	}
	return c
}

// holdsNames tells a column of names from one of measurements or categories.
func (t listTable) holdsNames(j int) bool {
	p := textscan.ProfileOf(slices.DeleteFunc(textscan.ColumnOf(t.rows, j), func(cell string) bool { return cell == "" }))
	return p.IsText() && !p.IsCategory()
}

// isRange reports whether column j and the next are whole numbers throughout, as a BED file's start and end are.
func (t listTable) isRange(j int) bool {
	isWhole := func(cell string) bool {
		_, ok := wholeNumber(cell, 1<<53)
		return ok
	}
	lacksRange := func(rec textscan.Record) bool { return !isWhole(rec.Cell(j)) || !isWhole(rec.Cell(j+1)) }
	return len(t.rows) > 0 && !slices.ContainsFunc(t.rows, lacksRange) &&
		textscan.ProfileOf(textscan.ColumnOf(t.rows, j-1)).Levels() < max(len(t.rows), 2)
}

// genes reads a list of features. A peak is named as in Cell Ranger's HDF5 files.
func (t listTable) genes(opts dataset.Options) (g tenx.Features, err error) {
	c := t.featureColumns(len(opts.FeatureTypes) > 0)
	err = t.eachRow(func(rec textscan.Record) {
		cell := func(j int) string {
			if j < 0 {
				return ""
			}
			return strings.Clone(naming.Tidy(rec.Cell(j)))
		}
		id, kind := cell(c.id), cell(c.kind)
		if c.isBED {
			id, kind = fmt.Sprintf("%s:%s-%s", id, cell(c.id+1), cell(c.id+2)), "Peaks"
		}
		g.Names, g.IDs = append(g.Names, cmp.Or(cell(c.symbol), id)), append(g.IDs, id)
		g.Types, g.Genomes = append(g.Types, kind), append(g.Genomes, cell(c.genome))
	})
	if len(tenx.Tally(g.Types)) == 0 {
		g.Types = nil
	}
	for j, kind := range g.Types {
		g.Types[j] = cmp.Or(kind, tenx.GeneExpression)
	}
	return g, err
}

// idColumn returns the column that names the cells: the first, unless it numbers the lines or repeats itself.
func (t listTable) idColumn() int {
	first := 0
	if t.numbersItsLines() {
		first = 1
	}
	isUnique := func(j int) bool { return textscan.ProfileOf(textscan.ColumnOf(t.rows, j)).Levels() == len(t.rows) }
	if t.headings == nil {
		return first
	}
	for j := first; j < t.width; j++ {
		if isUnique(j) && (t.holdsNames(j) || naming.IsID(t.headings[j], j == first)) {
			return j
		}
	}
	if !isUnique(first) && isUnique(0) {
		return 0
	}
	return first
}

// annotate takes the ids from a list of cells, and the labels from its other columns if a header names them.
func (t listTable) annotate(table *dataset.Table, opts dataset.Options) error {
	idColumn, labelColumns, err := t.cellColumns(opts)
	if err != nil {
		return err
	}
	table.IDName = "barcode"
	if t.headings != nil && (opts.IDColumn != "" || !isHeading(t.headings[idColumn]) && labelColumns != nil) {
		table.IDName = t.headings[idColumn]
	}
	if idColumn > 0 && opts.IDColumn == "" {
		table.Notef("the barcodes are taken from column %d of their list", idColumn+1)
	}
	var labels []*dataset.LabelBuilder
	for _, j := range labelColumns {
		labels = append(labels, dataset.NewLabelBuilder(t.headings[j]))
	}
	err = t.eachRow(func(rec textscan.Record) {
		table.IDs = append(table.IDs, strings.Clone(rec.Cell(idColumn)))
		for i, j := range labelColumns {
			labels[i].Add(naming.Tidy(rec.Cell(j)))
		}
	})
	for _, b := range labels {
		table.Labels = append(table.Labels, textscan.MarkMeasurements(b.Label, t.delimiter))
	}
	if labels != nil {
		table.Notef("the other columns in the list of cells are kept as labels: %s",
			naming.QuoteList(pick.Subset(t.headings, labelColumns), 10))
	}
	return err
}

func (t listTable) cellColumns(opts dataset.Options) (id int, labels []int, err error) {
	id = t.idColumn()
	if opts.IDColumn != "" {
		id, err = t.column("--id-column", opts.IDColumn)
		if err != nil {
			return 0, nil, err
		}
	}
	var wanted, dropped []int
	for _, want := range opts.LabelColumns {
		j, err := t.column("--labels", want)
		if err != nil {
			return 0, nil, err
		}
		wanted = append(wanted, j)
	}
	for _, want := range opts.Drop {
		dropped = append(dropped, naming.NewIndex(t.headings).Find(want)...)
	}
	for j, heading := range t.headings {
		isIndex := heading == "" || j == 0 && t.numbersItsLines()
		if slices.Contains(wanted, j) || j != id && !isIndex && !slices.Contains(dropped, j) {
			labels = append(labels, j)
		}
	}
	return id, labels, nil
}

func (t listTable) column(flag, want string) (int, error) {
	if t.headings == nil && flag == "--labels" {
		return 0, invalid.Errorf("%s has no header, and so no label column %s; give --labels a file", t.src.Name, naming.Quote(want))
	}
	if t.headings == nil {
		return 0, invalid.Errorf("%s has no header, and so no column %s; leave out %s", t.src.Name, naming.Quote(want), flag)
	}
	found := naming.Match(t.headings, want)
	if found == nil {
		return 0, naming.Unknown(t.src.Name, flag, want, t.headings)
	}
	return found[0], nil
}
