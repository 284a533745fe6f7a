package dataset

import (
	"os"
	"path/filepath"
	"testing"
)

var threeIDs = []string{"007", "NA", "c"}

func labelsFrom(t *testing.T, content string, ids []string) (Label, error) {
	path := filepath.Join(t.TempDir(), "kinds.txt")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadLabels(t.Context(), path, 3, ids)
}

func TestReadLabels(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		ids     []string
		want    string
	}{
		"lines":          {"T\nB\nT\n", threeIDs, "kinds=T|B|T"},
		"header":         {"\ufefftype\r\nT \r\n\"B\"\r\nT\r\n\r\n", nil, "type=T|B|T"},
		"title":          {"My run\n\ntype\nT\nB\nT\n", nil, "type=T|B|T"},
		"pandas series":  {"0\n1\n0\n1\n", nil, "kinds=1|0|1"},
		"commas":         {"T, naive\nB\nT, naive\n", threeIDs, "kinds=T, naive|B|T, naive"},
		"empty label":    {"T\n\"\"\nT\n", nil, "kinds=T||T"},
		"by id":          {"cell,type\nc,T\nextra,X\nNA,B\n007,NK\n", threeIDs, "type=NK|B|T"},
		"by id, bare":    {"c\tT\nNA\tB\n007\tNK\n", threeIDs, "kinds=NK|B|T"},
		"by id, from R":  {"type\nc\tT\nNA\tB\n007\tNK\n", threeIDs, "type=NK|B|T"},
		"ids second":     {",type,cell\n0,T,c\n1,B,NA\n2,NK,007\n", threeIDs, "type=NK|B|T"},
		"named label":    {"id;note;cluster\nc;x;1\nNA;y;2\n007;z;3\n", threeIDs, "cluster=3|2|1"},
		"with remarks":   {"label,note\nT,x\nT,y\nT,z\n", threeIDs, "label=T|T|T"},
		"repeated ids":   {"a,T\na,B\nb,T\n", []string{"a", "a", "b"}, "kinds=T|B|T"},
		"table, no ids":  {",type\n0,T\n1,B\n2,T\n", nil, "type=T|B|T"},
		"NumPy, gzipped": {gzipped(t, npyFile("|u1", false, "(3,)", []byte{7, 1, 7})), nil, "kinds=7|1|7"},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := labelsFrom(t, c.content, c.ids)
			must(t, err)
			equal(t, "label", l.Name+"="+spell(l), c.want)
		})
	}
}

func TestLabelRefusals(t *testing.T) {
	for content, says := range map[string]string{
		"":                                 "0 labels",
		"T\nB\n":                           "2 labels, but the table has 3 rows",
		"T\nB\nT\nB\n":                     "4 labels",
		"label\nT\nB\n":                    "2 labels",
		"type\nT\n\nB\n":                   "blank lines",
		"id,k\n7,T\nNA,B\nc,T\n":           `no label for id "007"`,
		"007,T\nNA,B\nc,T\nc,B\n":          "lines 3 and 4",
		"id,k,m\n007,T,x\nNA,B,y\nc,T,z\n": "3 columns",
	} {
		_, err := labelsFrom(t, content, threeIDs)
		refused(t, err, says)
	}
	_, err := labelsFrom(t, "k,note\nT,ok\nT,ok\nT,ok\n", nil)
	refused(t, err, "2 columns")
	_, err = ReadLabels(t.Context(), filepath.Join(t.TempDir(), "absent"), 3, nil)
	refused(t, err, "absent")
}
