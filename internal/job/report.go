package job

// Progress says how far a stage has got with one of its steps.
type Progress struct {
	// Stage is ingest, project, partition, neighbors, affinities or descent.
	Stage string
	// Step says what is being counted.
	Step string
	// Done counts up to Total.
	Done, Total int64
}

// A Report is the record of a run. schemas/report.schema.json describes its JSON.
type Report struct {
	Rows int `json:"rows"`
	// Columns is the number of features read.
	Columns int `json:"columns"`
	// KL is the map's cost in nats.
	KL      float64 `json:"kl"`
	Seconds float64 `json:"seconds"`
	// NeighborRecall is the share of true neighbours found, measured on a sample. It is 1 for exact search.
	NeighborRecall float64 `json:"neighbor_recall"`
	// SearchBudget is the number of candidates for each row.
	SearchBudget int `json:"search_budget"`
	// TiedRows have more equally near neighbours than the perplexity.
	TiedRows int `json:"tied_rows"`
	// ZeroRows have no direction under the cosine metric.
	ZeroRows int `json:"zero_rows"`
	// ResumedFrom is the iteration of the checkpoint that the descent began at, or 0.
	ResumedFrom int     `json:"resumed_from"`
	Options     Options `json:"options"`
	Stages      []Stage `json:"stages"`
	// Notes are the automatic choices and warnings that were printed.
	Notes []string `json:"notes"`
}

// A Stage is what one stage of a run cost. Store traffic includes the workers'.
type Stage struct {
	Name          string  `json:"name"`
	Key           string  `json:"key"`
	Seconds       float64 `json:"seconds"`
	Cached        bool    `json:"cached"`
	Tasks         int     `json:"tasks"`
	StoreBytes    int64   `json:"store_bytes"`
	StoreRequests int64   `json:"store_requests"`
}
