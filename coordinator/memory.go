package coordinator

// Memory is the bound on the coordinator's process, and says what else runs in it.
type Memory struct {
	// Limit is the bytes that the process must keep to, or 0 for no bound.
	Limit int64
	// Remote is set when the tasks run in other processes.
	Remote bool
	// Workers is how many run in this process, behind a NATS server of its own.
	Workers int
}
