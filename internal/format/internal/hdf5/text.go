package hdf5

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/sneq/sneq/internal/format/internal/escape"
)

// spell returns one element as text.
func (a *Array) spell(raw []byte) (string, error) {
	t := a.element
	if t.kind != String {
		return t.spellNumber(raw), nil
	}
	if t.variable {
		c := cursor{place: a.place, rest: raw}
		size, heap, index := c.number(4), c.address(), c.number(4)
		if size == 0 {
			return "", nil
		}
		object, err := a.heapObject(heap, index)
		if err != nil {
			return "", err
		}
		if size > int64(len(object)) {
			return "", a.damaged("a string is longer than its place in the heap")
		}
		raw = object[:size]
	}
	raw = untilZero(raw)
	if err := a.spend(int64(len(raw))); err != nil {
		return "", err
	}
	if t.spacePadded {
		raw = bytes.TrimRight(raw, " ")
	}
	return escape.String(string(raw)), nil
}

func (t *datatype) spellNumber(raw []byte) string {
	if t.kind == Float {
		var v [1]float64
		t.number.Decode(v[:], raw)
		format := byte('f')
		if size := math.Abs(v[0]); size != 0 && (size < 1e-4 || size >= 1e16) {
			format = 'e'
		}
		return strconv.FormatFloat(v[0], format, -1, 8*int(max(t.size, 4)))
	}
	if t.bigEndian {
		raw = slices.Clone(raw)
		slices.Reverse(raw)
	}
	switch v, spare := littleEndian(raw), 64-8*t.size; {
	case t.kind == Boolean && v == 0:
		return "False"
	case t.kind == Boolean:
		return "True"
	case t.signed:
		return strconv.FormatInt(int64(v<<spare)>>spare, 10)
	default:
		return strconv.FormatUint(v, 10)
	}
}
