package store

import (
	"context"
	"sync/atomic"
)

// Traffic is an amount of store use.
type Traffic struct {
	// Bytes counts the contents read and written.
	Bytes int64 `json:"bytes"`
	// Requests counts calls, failed ones too. A call's retries and pages count as one.
	Requests int64 `json:"requests"`
}

// Meter is a Store that counts the traffic through it to another.
type Meter struct {
	inner           Store
	bytes, requests atomic.Int64
}

// NewMeter returns a Meter for s that starts at zero.
func NewMeter(s Store) *Meter { return &Meter{inner: s} }

// Traffic returns the counts so far.
func (m *Meter) Traffic() Traffic {
	return Traffic{Bytes: m.bytes.Load(), Requests: m.requests.Load()}
}

func (m *Meter) count(data []byte, err error) {
	m.requests.Add(1)
	if err == nil {
		m.bytes.Add(int64(len(data)))
	}
}

// Put implements Store.
func (m *Meter) Put(ctx context.Context, name string, data []byte) error {
	err := m.inner.Put(ctx, name, data)
	m.count(data, err)
	return err
}

// Create implements Store.
func (m *Meter) Create(ctx context.Context, name string, data []byte) error {
	err := m.inner.Create(ctx, name, data)
	m.count(data, err)
	return err
}

// Swap implements Store.
func (m *Meter) Swap(ctx context.Context, name string, old, data []byte) error {
	err := m.inner.Swap(ctx, name, old, data)
	m.count(data, err)
	return err
}

// Get implements Store.
func (m *Meter) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := m.inner.Get(ctx, name)
	m.count(data, err)
	return data, err
}

// GetRange implements Store.
func (m *Meter) GetRange(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	data, err := m.inner.GetRange(ctx, name, offset, length)
	m.count(data, err)
	return data, err
}

// List implements Store.
func (m *Meter) List(ctx context.Context, prefix string) ([]Object, error) {
	m.requests.Add(1)
	return m.inner.List(ctx, prefix)
}

// Delete implements Store.
func (m *Meter) Delete(ctx context.Context, name string) error {
	m.requests.Add(1)
	return m.inner.Delete(ctx, name)
}

// String implements Store.
func (m *Meter) String() string { return m.inner.String() }
