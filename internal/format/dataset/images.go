package dataset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sneq/sneq/internal/format/internal/element"
)

// ImageColumn names a value of a mixture's row: image1_weight, image2_tsne1, and so on.
// It is empty for the first image's position, which is the map's own.
func ImageColumn(value, dims int) string {
	switch image, axis := value/(dims+1)+1, value%(dims+1); {
	case axis == dims:
		return fmt.Sprintf("image%d_weight", image)
	case image > 1:
		return fmt.Sprintf("image%d_tsne%d", image, axis+1)
	}
	return ""
}

// WithImages returns m with columns, ahead of its labels, for a mixture's images. A row of those
// has the position and weight of each, and begins with its row of Y. If there are none it returns m.
func (m Map) WithImages(images []float32) Map {
	var columns []Label
	width := len(images) / m.Rows()
	for value := m.Dims; value < width; value++ {
		b := NewLabelBuilder(ImageColumn(value, m.Dims))
		for i := value; i < len(images); i += width {
			b.Add(strconv.FormatFloat(float64(images[i]), 'g', -1, 32))
		}
		b.Numeric = true
		columns = append(columns, b.Label)
	}
	m.Labels, m.Images = slices.Concat(columns, m.Labels), images
	return m
}

// CutImages undoes WithImages, for a map that was read back. If it is no mixture's, images is nil.
func (m Map) CutImages() (rest Map, images []float32) {
	found := 0
	for found < len(m.Labels) && m.Labels[found].Name == ImageColumn(m.Dims+found, m.Dims) {
		found++
	}
	if found == 0 || (m.Dims+found)%(m.Dims+1) != 0 {
		return m, nil
	}
	for row := range m.Rows() {
		images = append(images, m.Y[row*m.Dims:][:m.Dims]...)
		for _, l := range m.Labels[:found] {
			v, err := strconv.ParseFloat(l.Levels[l.Codes[row]], 64)
			if err != nil || !element.IsFinite(float64(float32(v))) {
				return m, nil
			}
			images = append(images, float32(v))
		}
	}
	m.Labels = m.Labels[found:]
	return m, images
}
