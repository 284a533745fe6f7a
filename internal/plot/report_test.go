package plot

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestReportShowsWhatItHas(t *testing.T) {
	for text, want := range map[string]string{
		`null`:                   `[]`,
		`{"unfamiliar_rows": 0}`: `[{Quality true [[unfamiliar rows 0]] []}]`,
		`{"options": {"seed": 9007199254740993, "perplexity": [5, 50], "recipe": "arcsinh", "genes": 9, "cofactor": 5}}`: `[{Options ` +
			`false [[cofactor 5] [perplexity 5, 50] [recipe arcsinh] [seed 9007199254740993]] []}]`,
	} {
		if got, err := readReport(json.RawMessage(text)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v and %v, want %s", text, got, err, want)
		}
	}
}
