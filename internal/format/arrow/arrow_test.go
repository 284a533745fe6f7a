package arrow_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"

	ipcformat "github.com/sneq/sneq/internal/format/arrow"
	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
)

func TestNewerArrowTypesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		like        arrow.DataType
		place, bits int
	}{
		"Int128":    {arrow.PrimitiveTypes.Int64, 0, 128},
		"Decimal32": {&arrow.Decimal256Type{Precision: 5}, 2, 32},
		"Decimal64": {&arrow.Decimal256Type{Precision: 5}, 2, 64},
	} {
		message := SchemaMessage(t, arrow.NewSchema([]arrow.Field{{Name: "dose", Type: c.like}}, nil))
		ipcformat.SetTypeParameter(message, c.place, int32(c.bits))
		_, _, err := ReadString("t.arrows", string(message), dataset.Options{})
		Refused(t, err, `t.arrows column "dose" is of type `+name)
		Equal(t, "called damaged", strings.Contains(err.Error(), "damaged"), false)
	}
}

func FuzzArrow(f *testing.F) {
	files := CountsFiles(f)
	FuzzFormat(f, "t.arrow", files["t.arrows"], files["vector.ipc"], MapFile(f, "m.arrow", SampleMap(2)))
}
