package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestGenesAsRows(t *testing.T) {
	l := newLab(t)
	want := l.embed(l.save("cells.csv", cells(1).withBarcodes()))
	genes := cells(1).with("GENE", func(i int) any { return barcode(i) }).transposed()
	got := l.embed(l.save("genes.csv", genes))
	l.sameMap(got, want)
	l.notes(got, "--transpose=false")
	if rows := l.embed(l.path("genes.csv"), "--transpose=false").Rows; rows != 300 {
		t.Errorf("--transpose=false maps %d rows, and there are 300 genes", rows)
	}

	wells := l.save("wells.csv", genes.named(append([]string{"Geneid"}, numbered("well_", 160)...)))
	l.refuses([]string{wells}, "a row for each gene", "--transpose")
	scaled := cells(1).changed(func(_, _ int, v float64) float64 { return math.Log1p(v) - 0.9 }).named(numbered("SLC1A", 300))
	l.refuses([]string{l.save("scaled.csv", scaled.with("", func(i int) any { return fmt.Sprint("well", i) }).transposed())},
		"a row for each gene")
	l.sameMap(l.embed(wells, "--transpose", "--recipe", "counts"), want)

	for _, name := range []string{"Length", "n_cells", "Start"} {
		genes = append(sheet{slices.Insert(slices.Clone(genes[0]), 1, name)}, genes[1:]...)
		for i := 1; i < len(genes); i++ {
			genes[i] = slices.Insert(slices.Clone(genes[i]), 1, fmt.Sprint(1000*i))
		}
	}
	genes = append(genes, append([]string{"__no_feature"}, slices.Repeat([]string{"99999"}, 163)...))
	genes = append(genes, append([]string{"Total"}, slices.Repeat([]string{"12345"}, 163)...))
	l.sameMap(l.embed(l.save("featurecounts.csv", genes), "--transpose"), want)
}

func TestALongTableIsRefused(t *testing.T) {
	l := newLab(t)
	wide := cells(1)
	for name, header := range map[string][]string{"text": {"gene", "cell", "count"}, "other names": {"variable", "unit", "value"}} {
		long := sheet{header}
		for i, line := range wide[1:21] {
			for j, count := range line {
				if count != "0" {
					long = append(long, []string{wide[0][j], barcode(i), count})
				}
			}
		}
		l.refuses([]string{l.save(name+".csv", long)}, "long table", header[0], header[1], "--keep")
	}
	visits := markers(1).with("day", func(i int) any { return fmt.Sprint("d", i%10) }).with("who",
		func(i int) any { return fmt.Sprint("p", i/10) })
	l.embed(l.save("visits.csv", visits), "--keep", "CD3,CD4")
	l.embed(l.path("visits.csv"), "--drop", "CD1*,CD2*,CD3*,CD5*,CD8")
}

func TestColumnsKnownByNameAreNoFeatures(t *testing.T) {
	l := newLab(t)
	want := l.embed(l.save("clean.csv", markers(1)))
	order := rand.New(rand.NewPCG(1, 1)).Perm(200)
	ids := []string{"Cell_Index", "EntityID", "event", "Event #", "cell_number", "label", "ObjectNumber"}
	labels := []string{"Time", "TIME", "Time (s)", "nGene", "nCount_RNA", "percent.mt", "total_counts", "Event_length", "RNA_snn_res.0.5",
		"batch"}
	for _, name := range slices.Concat(ids, labels) {
		got := l.embed(l.save("in.csv", markers(1).with(name, func(i int) any { return 1000 * order[i] })))
		l.sameMap(got, want)
		l.notes(got, fmt.Sprintf("%q", name))
		if isID := got.sheet[0][0] == name; isID != slices.Contains(ids, name) || got.column(name)[1] != fmt.Sprint(1000*order[1]) {
			t.Errorf("%s: the map begins %v", name, got.sheet[:3])
		}
	}
	if columns := l.embed(l.path("in.csv"), "--keep", "*", "--recipe", "none").Columns; columns != 13 {
		t.Errorf("--keep '*' leaves %d features of 13", columns)
	}
}

func TestAFewColumnsThatDrownTheRestAreRefused(t *testing.T) {
	l := newLab(t)
	r := rand.New(rand.NewPCG(1, 5))
	table := markers(1).with("Area", func(int) any { return 5e4 * r.Float64() }).with("depth",
		func(int) any { return 3e3 * math.Exp(r.NormFloat64()) })
	path := l.save("in.csv", table)
	l.refuses([]string{path}, `"depth", "Area"`, "--drop", "--recipe scale")
	l.sameMap(l.embed(path, "--drop", "Area,depth"), l.embed(l.save("clean.csv", markers(1))))
	drowned := l.embed(path, "--recipe", "none", "--iterations", "300").agreement()
	scaled := l.embed(path, "--recipe", "scale", "--iterations", "300").agreement()
	if drowned > 0.5 || scaled < 0.97 {
		t.Errorf("neighbours agree in %.2f of the rows as they are, and in %.2f when scaled", drowned, scaled)
	}
}

func TestScalesThatAreMeantRaiseNoAlarm(t *testing.T) {
	l := newLab(t)
	r := rand.New(rand.NewPCG(1, 6))
	steep := func(_, j int) float64 { return r.NormFloat64() * max(math.Pow(0.03, float64(j)), 1e-4) }
	pixels := func(int, int) float64 { return math.Floor(max(400*r.Float64()-145, 0)) }
	for name, table := range map[string]sheet{
		"components":         newSheet(numbered("PC_", 20), 200, steep),
		"numbered columns":   newSheet(numbered("V", 21)[1:], 200, steep),
		"part of the rows":   newSheet(numbered("", 20), 200, func(_, j int) float64 { return (5 + r.NormFloat64()) * math.Pow(0.3, float64(j)) }),
		"pixels":             newSheet(numbered("pixel", 144), 200, pixels).with("cell_id", func(i int) any { return i }),
		"words":              cells(1).named(numbered("word", 300)),
		"batches in one":     markers(1).changed(func(i, j int, v float64) float64 { return v + 1e4*float64(i/130*(j/11)) }),
		"batches in all":     markers(1).changed(func(i, _ int, v float64) float64 { return v + 1e6*float64(i%2) }),
		"a far offset":       markers(1).changed(func(_, j int, v float64) float64 { return v + 1e7*float64(j/11) }),
		"huge units":         markers(1).changed(func(_, _ int, v float64) float64 { return v * 1e25 }),
		"a curve with noise": newSheet([]string{"x", "y", "z"}, 200, steep),
	} {
		t.Run(name, func(t *testing.T) {
			l := lab{t, l.dir}
			path := l.save("in.csv", table)
			l.sameMap(l.embed(path), l.embed(path, "--recipe", "none", "--keep", "*"))
		})
	}
}

func TestAFillValueIsRefusedByRowAndColumn(t *testing.T) {
	l := newLab(t)
	for _, fill := range []float64{1e12, 1e24, -3.4e38, 1e300} {
		for _, every := range []int{1000, 3} {
			table := markers(1).changed(func(i, j int, v float64) float64 {
				if i%every == 1 && j == 2 {
					return fill
				}
				return v
			})
			l.refuses([]string{l.save("in.csv", table)}, fmt.Sprintf(`row 2, column "CD8" is %g`, fill), "--recipe none")
		}
	}
}

func TestCountsAreKnownByTheirValues(t *testing.T) {
	l := newLab(t)
	r := rand.New(rand.NewPCG(1, 7))
	genes := numbered("SLC1A", 300)
	for name, c := range map[string]struct {
		change func(row, column int, v float64) float64
		recipe string
	}{
		"whole":               {func(_, _ int, v float64) float64 { return v }, "counts"},
		"one fraction":        {func(i, j int, v float64) float64 { return v + 0.5*float64(1/(1+i+j)) }, "counts"},
		"shallow, by EM":      {func(_, j int, v float64) float64 { return min(v, 12) / float64(1+j%10/9) }, "counts"},
		"less ambient counts": {func(_, _ int, v float64) float64 { return max(v-0.3*r.Float64(), 0) }, "counts"},
		"log1p":               {func(i, _ int, v float64) float64 { return math.Log1p(v * float64(5+i%3)) }, "none"},
		"log2":                {func(_, _ int, v float64) float64 { return math.Log2(1 + v) }, "none"},
		"rounded logs":        {func(_, _ int, v float64) float64 { return math.Round(10*math.Log1p(3.3*v)) / 10 }, "none"},
		"centred":             {func(_, _ int, v float64) float64 { return math.Sqrt(v) - 1 }, "none"},
	} {
		values := cells(1).changed(c.change)
		for form, table := range map[string]sheet{"barcodes": values.withBarcodes(), "gene names": values.named(genes)} {
			if got := l.embed(l.save("in.csv", table)).Options.Recipe; got != c.recipe {
				t.Errorf("%s with %s: the recipe is %s, want %s", name, form, got, c.recipe)
			}
		}
	}
}

func TestUnfilteredDroplets(t *testing.T) {
	l := newLab(t)
	for name, ambient := range map[string]func(row int) float64{
		"nearly empty": func(row int) float64 { return 1e-4 * float64(1+row%30) },
		"ambient":      func(row int) float64 { return 0.01 * float64(1+row%20) },
	} {
		raw := counts(1, 800, func(row int) float64 {
			if row%5 == 2 {
				return 2
			}
			return ambient(row)
		})
		path := l.save(name+".csv", raw.withBarcodes())
		l.refuses([]string{path}, "unfiltered", "--min-counts")
		l.refuses([]string{path, "--recipe", "counts"}, "unfiltered")
		called, kinds := sheet{raw.withBarcodes()[0]}, sheet{}
		for i, line := range raw.withBarcodes()[1:] {
			kinds = append(kinds, []string{fmt.Sprint("kind", i%3)})
			if i%5 == 2 {
				called = append(called, line)
			}
		}
		want := l.embed(l.save("called.csv", called))
		for range 2 {
			got := l.embed(path, "--min-counts", "500", "--min-genes", "50", "--labels", l.save("kinds.txt", kinds))
			l.sameMap(got, want)
			l.notes(got, "640 of 800 rows")
			if got.FilteredRows != 640 || !slices.Equal(got.column("id"), want.column("id")) ||
				!slices.Equal(got.column("kinds")[:2], []string{"kind2", "kind1"}) {
				t.Errorf("%d rows are filtered, and the map begins %v", got.FilteredRows, got.sheet[:3])
			}
		}
		if rows := l.embed(path, "--min-counts", "0").Rows; rows != 800 {
			t.Errorf("--min-counts 0 maps %d rows of 800", rows)
		}
		numbers := l.embed(l.save("bare.csv", raw), "--min-counts", "500").column("row")
		if !slices.Equal(numbers[:2], []string{"3", "8"}) {
			t.Errorf("rows without ids are numbered %v", numbers[:2])
		}
		l.refuses([]string{path, "--min-genes", "301"}, "leave 0 rows")
	}
	l.refuses([]string{l.save("markers.csv", markers(1)), "--min-counts", "5"}, "does not hold raw counts")
	code, said := l.run("embed", l.path("bare.csv"), "--min-counts", "500", "-o", l.path("map.npy"))
	if code != exitInvalid || !strings.Contains(said, "no ids") {
		t.Errorf("a filtered .npy map exits %d: %s", code, said)
	}
}

func TestAJoinThatLosesTheSignalNamesTheOddInput(t *testing.T) {
	l := newLab(t)
	odd := markers(3).named(append([]string{"CD3"}, numbered("other", 11)...))
	paths := []string{l.save("a.csv", markers(1)), l.save("odd.csv", odd), l.save("b.csv", markers(2))}
	l.refuses(paths, "odd.csv does not belong", "--min-shared")
	if columns := l.embed(append(paths, "--min-shared", "0")...).Columns; columns != 1 {
		t.Errorf("--min-shared 0 maps %d columns, and one is shared", columns)
	}

	human := slices.Concat([]string{"C3", "F8", "H19"}, numbered("GENE", 297))
	mouse := slices.Concat(human[:3], numbered("Gene", 297))
	l.refuses([]string{
		l.save("mouse.csv", cells(3).named(mouse).withBarcodes()),
		l.save("human1.csv", cells(1).named(human).withBarcodes()), l.save("human2.csv", cells(2).named(human).withBarcodes()),
	}, "mouse.csv does not belong", `"Gene0"`, `"GENE0"`)

	older := cells(2).named(slices.Concat(human[:240], numbered("withdrawn", 60))).withBarcodes()
	if columns := l.embed(l.path("human1.csv"), l.save("older.csv", older)).Columns; columns != 240 {
		t.Errorf("two releases of a genome share %d genes, want 240", columns)
	}
	logs := cells(2).changed(func(_, _ int, v float64) float64 { return math.Log1p(v) }).named(human).withBarcodes()
	l.refuses([]string{l.path("human1.csv"), l.save("logs.csv", logs)}, "human1.csv has raw counts")
}

func TestAnIndexIsRefusedUnderAnyName(t *testing.T) {
	l := newLab(t)
	table := markers(1).with("", func(i int) any { return 10 * i })
	l.refuses([]string{l.save("r.csv", table.named(numbered("V", 14)[1:]))}, `"V1"`)
	l.refuses([]string{l.save("bare.csv", table[1:])}, `"column1"`)
	l.refuses([]string{l.save("counts.csv", cells(1).with("Serial", func(i int) any { return 100 * i }).withBarcodes())}, `"Serial"`,
		"--recipe counts")
}

func TestAFewColumnsDoNotDecideWhetherGenesAreCounts(t *testing.T) {
	l := newLab(t)
	logs := cells(1).changed(func(_, _ int, v float64) float64 { return math.Log1p(2.5 * v) })
	for name, table := range map[string]sheet{
		"age":    logs.with("age", func(i int) any { return 30 + i%3 }),
		"UMAP_1": cells(1).with("UMAP_1", func(i int) any { return float64(i%9) - 4.5 }),
	} {
		path := l.save("in.csv", table.withBarcodes())
		l.refuses([]string{path}, fmt.Sprintf("%q", name), "--drop")
		if got := l.embed(path, "--drop", name).Options.Recipe; (got == "counts") != (name == "UMAP_1") {
			t.Errorf("without %s the recipe is %s", name, got)
		}
	}
}

func TestKeepLeavesTheRowsToBeJudgedOnAllGenes(t *testing.T) {
	l := newLab(t)
	few := []string{"--keep", "Gn2,Gn3,Gn5,Gn20,Gn21,Gn22"}
	if got := l.embed(append(few, l.save("cells.csv", cells(1).withBarcodes()))...); got.Rows != 160 || got.Options.Recipe != "counts" {
		t.Errorf("%d rows are mapped, by the recipe %s", got.Rows, got.Options.Recipe)
	}
	raw := l.save("raw.csv", counts(1, 400, func(row int) float64 { return []float64{0.01, 0.02, 0.03, 2}[row%4] }).withBarcodes())
	l.refuses(append(few, raw), "unfiltered")
	if rows := l.embed(append(few, raw, "--min-counts", "500")...).Rows; rows != 100 {
		t.Errorf("%d rows pass the filter, and 100 are cells", rows)
	}
	many := l.save("many.csv", counts(2, 1600, func(int) float64 { return 1 }).withBarcodes())
	l.refuses([]string{many, raw}, "raw.csv looks like an unfiltered")
}

func TestInputsThatWerePreparedDifferentlyAreNotJoined(t *testing.T) {
	l := newLab(t)
	floored := markers(1).changed(func(_, _ int, v float64) float64 { return max(v, 0) })
	prepared := l.save("prepared.csv", floored)
	for words, change := range map[string]func(v float64) float64{
		"times as far": func(v float64) float64 { return 5 * math.Sinh(v) },
		"are negative": func(v float64) float64 { return (v - 1.7) / 2.7 },
	} {
		other := l.save("other.csv", floored.changed(func(_, _ int, v float64) float64 { return change(v) }))
		l.refuses([]string{prepared, other}, words, "other.csv")
		l.embed(prepared, other, "--recipe", "none")
	}
	l.embed(prepared, l.save("shifted.csv", floored.changed(func(_, _ int, v float64) float64 { return 2*v + 1000 })))
}

func TestKeepAndDrop(t *testing.T) {
	l := newLab(t)
	table := markers(1).with("type", func(i int) any { return fmt.Sprint("t", i%types) }).with("id", func(i int) any { return i })
	path, turned := l.save("in.csv", table), l.save("turned.csv", table.transposed())
	want := l.embed(l.save("three.csv", markers(1).transposed()[3:6].transposed()))
	for _, flags := range [][]string{
		{"--keep", "CD14", "--keep", "CD16", "--keep", "cd19"}, {"--keep", "CD19, CD16,CD14"}, {"--keep", "cd1*"},
		{"--keep", l.save("panel.txt", sheet{{"# myeloid"}, {"CD14"}, {"CD16"}, {"CD19"}})},
		{"--keep", "CD*", "--drop", "CD2*,CD3*,CD4*", "--drop", "*8,CD56"},
	} {
		for _, input := range [][]string{{path}, {turned, "--transpose"}} {
			got := l.embed(slices.Concat(input, flags)...)
			l.sameMap(got, want)
			if !slices.Equal(got.sheet[0], []string{"id", "tsne1", "tsne2", "type"}) {
				t.Errorf("%v leaves the columns %v", flags, got.sheet[0])
			}
		}
	}
	l.refuses([]string{path, "--keep", "CD14,CD99"}, `"CD99" for --keep`)
	l.refuses([]string{path, "--drop", "MT-*"}, `"MT-*" for --drop`)
}

func TestLabelsAreAnnouncedAndReported(t *testing.T) {
	l := newLab(t)
	table := markers(1).with("cell_type", func(i int) any { return fmt.Sprint("t", i%types) }).
		with("donor", func(i int) any { return fmt.Sprint("d", i/100) }).with("assay", func(int) any { return "10x" })
	path := l.save("in.csv", table)
	got := l.embed(path)
	l.notes(got, `label is "cell_type"`)
	if got.Label != "cell_type" || !slices.Equal(got.Inputs, []string{path}) || got.Version == "" {
		t.Errorf("the report has %+v", got.Provenance)
	}
	if label := l.embed(path, "--drop", "cell_type").Label; label != "donor" {
		t.Errorf("the label is %q, and only donor varies", label)
	}

	got = l.embed(path, "--labels", "CD4", "--labels", "CD8", "--labels", l.save("site.txt", slices.Repeat(sheet{{"x"}, {"y"}}, 100)))
	l.notes(got, `"CD4" holds numbers, but --labels makes it a label, so it is not among the features`)
	if got.Label != "CD4" || got.Columns != 10 || got.column("CD8") == nil || got.column("site") == nil {
		t.Errorf("the label is %q, and %d features give a map with %v", got.Label, got.Columns, got.sheet[0])
	}

	obs := sheet{{"id", "cluster", "site"}}
	for i := range 200 {
		obs = append(obs, []string{barcode(i), fmt.Sprint("c", i%5), fmt.Sprint("s", i%2)})
	}
	label := l.embed(l.save("ids.csv", markers(1).withBarcodes()), "--labels", l.save("obs.csv", obs), "--labels", "site").Label
	if label != "site" {
		t.Errorf("the label is %q, want the file's column site", label)
	}
}
