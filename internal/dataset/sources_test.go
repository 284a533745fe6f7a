package dataset

import (
	"slices"
	"strings"
	"testing"
)

func TestASourceKeepsItsNameWhateverElseMatches(t *testing.T) {
	const ranger = "/outs/filtered_feature_bc_matrix/matrix.mtx.gz"
	for _, c := range []struct{ args, paths, want string }{
		{"./d/*/*.csv", "d/r1/a.csv d/r1/b.csv d/r2/a.csv d/r3/a.csv", "r1/a r1/b r2/a r3/a"},
		{"/d/*.parquet", "/d/a.parquet /d/b.parquet /d/c.parquet", "a b c"},
		{"d/*/x/cells.csv", "d/a/x/cells.csv d/b/x/cells.csv d/c/x/cells.csv", "a b c"},
		{"d/*/*/", "d/r1/a/matrix.mtx d/r1/b/matrix.mtx d/r2/a/matrix.mtx", "r1/a r1/b r2/a"},
		{"geo/", "geo/GSM1_matrix.mtx.gz geo/GSM2_matrix.mtx.gz geo/GSM3_matrix.mtx", "GSM1 GSM2 GSM3"},
		{"s3://b/c/", "s3://b/c/2026/a.csv s3://b/c/2026/b.csv s3://b/c/2027/a.csv", "2026/a 2026/b 2027/a"},
		{"s3://b", "s3://b/r1/a.csv s3://b/r1/b.csv s3://b/r2/a.csv", "r1/a r1/b r2/a"},
		{"s3://b/[c]/*/", "s3://b/[c]/a" + ranger + " s3://b/[c]/b" + ranger + " s3://b/[c]/c/x.csv", "a b c/x"},
	} {
		paths, want := strings.Fields(c.paths), strings.Fields(c.want)
		for first := range paths {
			for last := first + 2; last <= len(paths); last++ {
				equal(t, c.args, sourceNames(paths[first:last], c.args), want[first:last])
			}
		}
	}
	got := sourceNames([]string{"d/one/matrix.mtx", "d/more/r1/a.parquet"}, "d/one/", "d/more/*/*.parquet")
	equal(t, "several arguments", got, []string{"one", "more/r1/a"})
}

// rowsOf returns annotations for words of the form SOURCE=ID, or for bare ids.
func rowsOf(words string) (a Annotations) {
	var names []string
	for word := range strings.FieldsSeq(words) {
		if name, id, joined := strings.Cut(word, "="); joined {
			names, word = append(names, name), id
		}
		a.IDs = append(a.IDs, word)
	}
	if names != nil {
		a.Labels = []Label{NewLabel(sourceLabel, names)}
	}
	return a
}

func TestIDsAreFollowedThroughAChangeOfSource(t *testing.T) {
	for name, c := range map[string]struct{ then, now, want string }{
		"one input to two":   {"x y z", "a=a:x a=a:q b=b:x b=b:y b=b:z", "b:x b:y b:z"},
		"two inputs to one":  {"a=a:x a=a:q b=b:x b=b:y", "x y", "a:x a:q x y"},
		"a first shared id":  {"a=x b=y", "a=a:x b=b:y c=c:x", "a:x b:y"},
		"the last is gone":   {"a=a:x b=b:y c=c:x", "a=x b=y", "x y c:x"},
		"a folder is gained": {"a=a:x a=a:y", "r1/a=r1/a:x r1/a=r1/a:q r2/a=r2/a:x r2/a=r2/a:y", "r2/a:x r2/a:y"},
		"a folder is lost":   {"r1/c=r1/c:x r2/a=r2/a:x r2/b=r2/b:x", "a=a:x b=b:x", "r1/c:x a:x b:x"},
		"another input":      {"a=a:1 b=b:1", "b=b:1 c=c:1", "a:1 b:1"},
		"colons of its own":  {"a=s:x b=s:y", "a=a:s:x b=b:s:y c=c:s:x", "a:s:x b:s:y"},
	} {
		equal(t, name, rowsOf(c.then).IDsIn(rowsOf(c.now)), strings.Fields(c.want))
	}
}

func TestSourcesKeepTheirEarlierNames(t *testing.T) {
	now := rowsOf("r1/a=r1/a:x r1/a=r1/a:y r1/b=r1/b:x r2/a=r2/a:z")
	before := slices.Clone(now.IDs)
	got, kept := now.KeepSources(rowsOf("a=a:x a=a:y b=b:x"))
	equal(t, "kept", kept, 2)
	equal(t, "annotations", got, rowsOf("a=a:x a=a:y b=b:x r2/a=r2/a:z"))
	equal(t, "the ids that were given", now.IDs, before)
	again, _ := now.KeepSources(got)
	equal(t, "the next night", again, got)

	// Nothing shows that today's a is in r1, so it does not take that name.
	_, kept = rowsOf("a=a:1 b=b:1").KeepSources(rowsOf("r1/a=r1/a:1 r2/b=r2/b:1"))
	equal(t, "longer names kept", kept, 0)
}
