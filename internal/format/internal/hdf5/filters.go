package hdf5

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// expandLZF decodes Marc Lehmann's LZF into the start of dst. A control byte below 32 starts a run of literals. Any
// other has a match's length in its top three bits, and the top of its distance in the rest.
func expandLZF(dst, src []byte) ([]byte, error) {
	n := 0
	for i := 0; i < len(src); {
		control := int(src[i])
		i++
		if control < 32 {
			length := control + 1
			if i+length > len(src) {
				return nil, io.ErrUnexpectedEOF
			}
			if n+length > len(dst) {
				return nil, errTooLong
			}
			n += copy(dst[n:], src[i:i+length])
			i += length
			continue
		}
		length := control>>5 + 2
		if length == 9 && i < len(src) {
			length += int(src[i])
			i++
		}
		if i == len(src) {
			return nil, io.ErrUnexpectedEOF
		}
		from := n - 1 - (control&31<<8 | int(src[i]))
		i++
		if from < 0 {
			return nil, errors.New("a match starts before the data")
		}
		if n+length > len(dst) {
			return nil, errTooLong
		}
		// A match may overlap its own output.
		for end := n + length; n < end; {
			n += copy(dst[n:end], dst[from:n])
		}
	}
	return dst[:n], nil
}

// unshuffle puts elements together again from src, which has all their first bytes, then all their second bytes,
// and so on, and then any bytes left over.
func unshuffle(dst, src []byte, size int) []byte {
	size = max(size, 1)
	count := len(src) / size
	copy(dst[count*size:], src[count*size:])
	if count == 0 {
		return dst
	}
	b := 0
	for ; b+4 <= size; b += 4 {
		p0, p1, p2, p3 := src[b*count:][:count], src[(b+1)*count:][:count], src[(b+2)*count:][:count], src[(b+3)*count:][:count]
		for i := range p0 {
			binary.LittleEndian.PutUint32(dst[i*size+b:], uint32(p0[i])|uint32(p1[i])<<8|uint32(p2[i])<<16|uint32(p3[i])<<24)
		}
	}
	for ; b < size; b++ {
		for i, v := range src[b*count:][:count] {
			dst[i*size+b] = v
		}
	}
	return dst
}

// checkFletcher returns data without the Fletcher-32 checksum at its end, which is over big-endian 16-bit words.
func checkFletcher(data []byte) ([]byte, error) {
	if len(data) < checksumSize {
		return nil, io.ErrUnexpectedEOF
	}
	data, stored := data[:len(data)-checksumSize], littleEndian(data[len(data)-checksumSize:])
	const modulus = 0xffff
	var low, high uint64
	for run := range slices.Chunk(data, 1<<20) {
		for i := 0; i < len(run); i += 2 {
			low += uint64(run[i]) << 8
			if i+1 < len(run) {
				low += uint64(run[i+1])
			}
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	if low != (stored&0xffff)%modulus || high != (stored>>16)%modulus {
		return nil, errors.New("its Fletcher-32 checksum is wrong")
	}
	return data, nil
}
