package task

// Problems returns all that is wrong with the single fields of a Task or a Call.
func Problems(message interface{ validate(*Validator) }) []string {
	var v Validator
	message.validate(&v)
	return v.problems
}
