package feature

import (
	"slices"
	"strings"
	"testing"
)

func list(names, aliases string) List {
	l := List{Names: strings.Split(names, ",")}
	if aliases != "" {
		l.Aliases = strings.Split(aliases, ",")
	}
	return l
}

func TestPair(t *testing.T) {
	for name, c := range map[string]struct {
		wanted, offered List
		exact, anyCase  []int32
	}{
		"repeats in order":     {list("A,B,A,A", ""), list("B,A,A", ""), []int32{1, 0, 2, Missing}, nil},
		"ids against both":     {list("E2,E1", ""), list("A,B", "E1,E2"), []int32{1, 0}, nil},
		"both against ids":     {list("A,B", "E1,E2"), list("E2,E1", ""), []int32{1, 0}, nil},
		"a renamed gene":       {list("A,OLD", "E1,E2"), list("NEW,A", "E2,E1"), []int32{1, 0}, nil},
		"a name before alias":  {list("A,B", "B,"), list("B", ""), []int32{Missing, 0}, nil},
		"no alias is no match": {list("A,B", ",E2"), list("C,D", ",E3"), []int32{Missing, Missing}, nil},
		"Ensembl versions":     {list("ENSG00000010610.9,X.1", ""), list("X,ENSG00000010610", ""), []int32{1, Missing}, nil},
		"another species":      {list("CD4,Cd8a", ""), list("Cd4,CD8A,Cd8a", ""), []int32{Missing, 2}, []int32{0, 2}},
	} {
		if got := Pair(c.wanted, c.offered); !slices.Equal(got, c.exact) {
			t.Errorf("%s: got %v, want %v", name, got, c.exact)
		}
		if c.anyCase == nil {
			c.anyCase = c.exact
		}
		if got := PairInAnyCase(c.wanted, c.offered); !slices.Equal(got, c.anyCase) {
			t.Errorf("%s, in any case: got %v, want %v", name, got, c.anyCase)
		}
	}
}
