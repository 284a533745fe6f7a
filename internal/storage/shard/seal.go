package shard

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// Arrow does not notice a flipped bit, so each file is sealed: "SNQ1" and a CRC-32C of all its other
// bytes sit just before the footer. Arrow's readers never look there, so the file stays plain Arrow.
const (
	sealMagic   = "SNQ1"
	sealSize    = 8
	trailerSize = 10 // the footer's length and "ARROW1"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// footerStart returns where the footer begins, which is out of range in a broken file.
func footerStart(file []byte) int {
	if len(file) < trailerSize {
		return -1
	}
	return len(file) - trailerSize - int(binary.LittleEndian.Uint32(file[len(file)-trailerSize:]))
}

// checksum covers a sealed file but for the four bytes before its footer.
func checksum(file []byte, footer int) uint32 {
	return crc32.Update(crc32.Checksum(file[:footer-4], castagnoli), castagnoli, file[footer:])
}

// seal takes an Arrow file followed by sealSize spare bytes.
func seal(file []byte) {
	at := footerStart(file[:len(file)-sealSize])
	copy(file[at+sealSize:], file[at:])
	copy(file[at:], sealMagic)
	binary.LittleEndian.PutUint32(file[at+4:], checksum(file, at+sealSize))
}

// Sound reports whether data is a sealed shard whose checksum matches.
func Sound(data []byte) bool { return verify(data) == nil }

func verify(file []byte) error {
	footer := footerStart(file)
	if footer < sealSize || binary.LittleEndian.Uint32(file[footer-4:]) != checksum(file, footer) {
		return errors.New("its checksum does not match")
	}
	return nil
}
