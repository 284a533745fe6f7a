package arrow

import flatbuffers "github.com/google/flatbuffers/go"

// SetTypeParameter changes an integer in the type of each field of a schema's message.
func SetTypeParameter(message []byte, place int, value int32) {
	rootTable(message[8:]).child(2).eachTable(1, func(field flatTable) {
		kind := field.child(3)
		kind.MutateInt32(kind.Pos+flatbuffers.UOffsetT(kind.Offset(slot(place))), value)
	})
}
