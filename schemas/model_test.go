package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/model"
)

func modelFixture(format int) string { return fmt.Sprintf("testdata/model-%d.sneq", format) }

// placeGroups places the fixture's own rows on a model.
func placeGroups(t *testing.T, path string) (*coordinator.Placed, error) {
	m, err := model.Open(t.Context(), path)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	s := coordinator.Open(config(t, t.TempDir(), nil), groupsJob(0))
	defer s.Close(t.Context())
	return s.Transform(t.Context(), m, 0)
}

func TestModelOfEveryFormatStillPlacesRows(t *testing.T) {
	// A fixture is written once, by the build that brings in its format.
	if _, err := os.Stat(modelFixture(model.Format)); *update && errors.Is(err, os.ErrNotExist) {
		s := coordinator.Open(config(t, t.TempDir(), nil), groupsJob(finishedSeed))
		defer s.Close(t.Context())
		result, err := s.Embed(t.Context())
		must(t, err)
		var file bytes.Buffer
		must(t, s.WriteModel(t.Context(), &file, result))
		must(t, os.WriteFile(modelFixture(model.Format), file.Bytes(), 0o666))
	}
	for format := 1; format <= model.Format; format++ {
		placed, err := placeGroups(t, modelFixture(format))
		must(t, err)
		for row := range 24 {
			if got := placed.Label.Levels[placed.Label.Codes[row]]; got != "abc"[row%3:][:1] {
				t.Errorf("format %d gives row %d the label %q", format, row, got)
			}
		}
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	whole, err := os.ReadFile(modelFixture(model.Format))
	must(t, err)
	want, err := placeGroups(t, modelFixture(model.Format))
	must(t, err)
	path := filepath.Join(t.TempDir(), "model")
	for at := 0; at < len(whole); at += 397 {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 4
		for _, file := range [][]byte{whole[:at], flipped} {
			must(t, os.WriteFile(path, file, 0o666))
			// A flip in a part of the zip that nothing reads does no harm.
			if got, err := placeGroups(t, path); !errors.Is(err, invalid.Err) && (err != nil || fmt.Sprint(got.Y) != fmt.Sprint(want.Y)) {
				t.Errorf("damage at byte %d gives the error %v", at, err)
			}
		}
	}
}
