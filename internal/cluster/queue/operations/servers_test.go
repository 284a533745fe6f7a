package operations

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/testing/natstest"
)

const streamName = "SNEQ_TASKS"

// firstPermissions are the fewest that sneq has ever documented, and an operator's user beside them.
const firstPermissions = `authorization {users: [
  {user: operator, password: hush}
  {user: coordinator, password: hush, permissions: {
    publish: [
      "sneq.task.>", "sneq.call.>", "$SRV.PING.sneq", "_INBOX.sneq.worker.>", "_INBOX.sneq.status.>",
      "$JS.API.INFO", "$JS.API.STREAM.CREATE.SNEQ_TASKS", "$JS.API.STREAM.UPDATE.SNEQ_TASKS",
      "$JS.API.STREAM.INFO.SNEQ_TASKS", "$JS.API.CONSUMER.CREATE.SNEQ_TASKS.>"
    ]
    subscribe: ["sneq.job.>", "sneq.status", "_INBOX.sneq.coordinator.>"]
  }}
  {user: worker, password: hush, permissions: {
    publish: [
      "sneq.job.>", "_INBOX.sneq.coordinator.>", "_INBOX.sneq.status.>",
      "$JS.API.INFO", "$JS.API.STREAM.CREATE.SNEQ_TASKS", "$JS.API.STREAM.UPDATE.SNEQ_TASKS",
      "$JS.API.CONSUMER.CREATE.SNEQ_TASKS.>", "$JS.API.CONSUMER.MSG.NEXT.SNEQ_TASKS.*",
      "$JS.ACK.SNEQ_TASKS.>", "$JS.ACK.*.*.SNEQ_TASKS.>"
    ]
    subscribe: ["sneq.call.>", "sneq.status", "$SRV.*", "$SRV.*.sneq", "$SRV.*.sneq.*", "_INBOX.sneq.worker.>"]
  }}
]}
`

// A site is a store, and a way in to NATS for each user.
type site struct {
	t     *testing.T
	store string
	as    func(user string) []string
	js    jetstream.JetStream // the operator's
}

// newSite signs in by password at the first host, as the operator at the last.
func newSite(t *testing.T, hosts ...string) site {
	as := func(user string) []string { return []string{"--nats", "nats://" + user + ":hush@" + hosts[0]} }
	return site{t, t.TempDir(), as, operate(t, hosts[len(hosts)-1], nats.UserInfo("operator", "hush"))}
}

// accountSite has a hosted account with limits, on the servers that start gives the first host of.
func accountSite(t *testing.T, limits jwt.OperatorLimits, start func(config string) string) site {
	config, newUser := natstest.NewLimitedAccount(t, limits)
	user, host := newUser(), start(config)
	args := []string{"--nats", host, "--nats-creds", write(t, "user.creds", user.Creds)}
	operator := operate(t, host, nats.UserJWTAndSeed(user.JWT, user.Seed))
	return site{t, t.TempDir(), func(string) []string { return slices.Clone(args) }, operator}
}

func operate(t *testing.T, host string, signIn nats.Option) jetstream.JetStream {
	conn, err := nats.Connect(host, signIn, nats.Timeout(time.Minute))
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return js
}

func (s site) worker() *command {
	w := start(s.t, append(s.as("worker"), "worker", "--store", s.store, "--threads", "1", noDrain)...)
	eventually(s.t, "the worker starts or fails", func() bool {
		return strings.Contains(w.output(), "waiting for tasks") || strings.Contains(w.output(), "sneq: ")
	})
	return w
}

func (s site) job() *command { return embed(s.t, append(s.as("coordinator"), "--store", s.store)...) }

var calm struct {
	once sync.Once
	text string
}

// maps runs a job from an empty store, and requires the local run's bytes.
func (s site) maps() *command {
	s.t.Helper()
	calm.once.Do(func() { calm.text = embed(s.t, "--store", s.t.TempDir()).exits(0, "").stdout.String() })
	start(s.t, "cache", "prune", "--max-size", "0", "--store", s.store).exits(0, "")
	job := s.job().exits(0, "neighbors done")
	if job.stdout.String() != calm.text {
		s.t.Error("the map is not the local run's")
	}
	return job
}

func (s site) stream() (info *jetstream.StreamInfo) {
	eventually(s.t, "the stream answers", func() bool {
		stream, err := s.js.Stream(s.t.Context(), streamName)
		if err == nil {
			info = stream.CachedInfo()
		}
		return err == nil
	})
	return info
}

func (s site) createStream(config jetstream.StreamConfig) {
	if config.Name == "" {
		config.Name = streamName
	}
	if config.Subjects == nil {
		config.Subjects = []string{"sneq.task.>"}
	}
	_, err := s.js.CreateStream(s.t.Context(), config)
	must(s.t, err)
}

func (s site) pool() string {
	objects, err := store.Open(s.t.Context(), s.store)
	must(s.t, err)
	return task.Pool(simd.ID(simd.Available()[0]), objects)
}

// createConsumer makes the job's pool's consumer, unless config has another name.
func (s site) createConsumer(config jetstream.ConsumerConfig) {
	if config.Durable == "" {
		config.Durable = "pool-" + s.pool()
	}
	if config.FilterSubject == "" {
		config.FilterSubject = "sneq.task." + s.pool() + ".>"
	}
	var err error
	if config.DeliverSubject == "" {
		_, err = s.js.CreateConsumer(s.t.Context(), streamName, config)
	} else {
		_, err = s.js.CreatePushConsumer(s.t.Context(), streamName, config)
	}
	must(s.t, err)
}

func (s site) wantStream(storage jetstream.StorageType, size int64, replicas int) {
	s.t.Helper()
	if got := s.stream().Config; got.Storage != storage || got.MaxBytes != size || got.Replicas != replicas {
		s.t.Errorf("the stream has %d replicas of %d bytes in %v", got.Replicas, got.MaxBytes, got.Storage)
	}
}

func TestAServerWithOneKindOfStorage(t *testing.T) {
	t.Parallel()
	for limits, want := range map[string]jetstream.StorageType{
		"max_memory_store: 0, max_file_store: 1G":  jetstream.FileStorage,
		"max_memory_store: 1K, max_file_store: 1G": jetstream.FileStorage,
		"max_memory_store: 1G, max_file_store: 0":  jetstream.MemoryStorage,
	} {
		t.Run(limits, func(t *testing.T) {
			b := startBroker(t, "%sjetstream {%s}", firstPermissions, limits)
			s := newSite(t, b.host)
			s.worker()
			s.maps()
			s.wantStream(want, 16<<20, 1)
			if log := read(t, b.log); strings.Contains(log, "Violation") {
				t.Errorf("the permissions are too few:\n%s", log)
			}
		})
	}
}

func TestAnAccountWithLimits(t *testing.T) {
	t.Parallel()
	type limits = jwt.JetStreamLimits
	sized := limits{DiskStorage: 1 << 30, Streams: 1, Consumer: 10, MaxBytesRequired: true}
	for name, c := range map[string]struct {
		limits  jwt.OperatorLimits
		size    int64
		refusal string
	}{
		"sizes required": {limits: jwt.OperatorLimits{JetStreamLimits: sized}, size: 16 << 20},
		"tiered":         {limits: jwt.OperatorLimits{JetStreamTieredLimits: jwt.JetStreamTieredLimits{"R1": sized}}, size: 16 << 20},
		"small streams": {size: 1 << 20, limits: jwt.OperatorLimits{JetStreamLimits: limits{
			DiskStorage: 1 << 30, DiskMaxStreamBytes: 2 << 20, Streams: 1, Consumer: 10, MaxBytesRequired: true,
		}}},
		"little of everything": {size: 64 << 10, limits: jwt.OperatorLimits{JetStreamLimits: limits{
			DiskStorage: 100_000, Streams: 1, Consumer: 1, MaxAckPending: 10, MaxBytesRequired: true,
		}}},
		"too little": {refusal: "JetStream has no room for the stream", limits: jwt.OperatorLimits{JetStreamLimits: limits{
			DiskStorage: 1000, Streams: 1, Consumer: 1,
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := accountSite(t, c.limits, func(config string) string { return startBroker(t, "%s", config).host })
			w := s.worker()
			if c.refusal != "" {
				w.exits(3, c.refusal)
				s.job().exits(3, c.refusal)
				return
			}
			s.maps()
			s.wantStream(jetstream.FileStorage, c.size, 1)
		})
	}
}

func TestAnOperatorsStreamIsUsedAsItIs(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]jetstream.StreamConfig{
		"the server's defaults":  {},
		"a work queue in a file": {Retention: jetstream.WorkQueuePolicy, MaxBytes: 1 << 20, Discard: jetstream.DiscardNew},
		"kept by interest":       {Retention: jetstream.InterestPolicy, Subjects: []string{"sneq.task.*.*.*", "other"}},
		"limits on consumers":    {ConsumerLimits: jetstream.StreamConsumerLimits{InactiveThreshold: time.Hour, MaxAckPending: 100}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, startBroker(t, "%s", firstPermissions).host)
			s.createStream(config)
			before := s.stream().Config
			s.worker()
			s.maps()
			if after := s.stream().Config; !reflect.DeepEqual(after, before) {
				t.Errorf("the stream was\n%+v\nand is\n%+v", before, after)
			}
		})
	}
}

// These permissions do not let sneq look at the consumer.
func TestAnOperatorsConsumerIsUsedAsItIs(t *testing.T) {
	t.Parallel()
	s := newSite(t, startBroker(t, "%s", firstPermissions).host)
	s.createStream(jetstream.StreamConfig{Retention: jetstream.WorkQueuePolicy})
	s.createConsumer(jetstream.ConsumerConfig{AckWait: time.Minute, MaxAckPending: 7})
	s.worker()
	s.maps()
	consumer, err := s.js.Consumer(t.Context(), streamName, "pool-"+s.pool())
	must(t, err)
	if info := consumer.CachedInfo(); info.Config.AckWait != time.Minute || info.Config.MaxAckPending != 7 || info.Delivered.Consumer == 0 {
		t.Errorf("the consumer is %+v", info)
	}
}

func TestAStreamOrConsumerThatCannotServeIsNamed(t *testing.T) {
	t.Parallel()
	type (
		stream   = jetstream.StreamConfig
		consumer = jetstream.ConsumerConfig
	)
	for _, c := range []struct {
		want string
		stream
		*consumer
	}{
		{"another JetStream stream captures sneq.task.>", stream{Name: "OTHER"}, nil},
		{`SNEQ_TASKS has the subjects ["tasks.>"]`, stream{Subjects: []string{"tasks.>"}}, nil},
		{"SNEQ_TASKS does not acknowledge", stream{NoAck: true}, nil},
		{"SNEQ_TASKS refuses a task of", stream{MaxMsgSize: 20}, nil},
		{"SNEQ_TASKS rewrites", stream{SubjectTransform: &jetstream.SubjectTransformConfig{Source: "sneq.>", Destination: "x.>"}}, nil},
		{"not unique on workqueue", stream{Retention: jetstream.WorkQueuePolicy}, &consumer{Durable: "all", FilterSubject: "sneq.task.>"}},
		{"no room for the consumer", stream{MaxConsumers: 1}, &consumer{Durable: "other"}},
		{`takes only ["sneq.task.other.>"]`, stream{}, &consumer{FilterSubject: "sneq.task.other.>"}},
		{"pushes its messages", stream{}, &consumer{DeliverSubject: "pushed"}},
		{"delivers only headers", stream{}, &consumer{HeadersOnly: true}},
		{"lets a worker wait 1s", stream{}, &consumer{MaxRequestExpires: time.Second}},
		{"is paused", stream{}, &consumer{PauseUntil: new(time.Now().Add(time.Hour))}},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := newSite(t, startBroker(t, "jetstream: enabled").host)
			s.createStream(c.stream)
			if c.consumer != nil {
				s.createConsumer(*c.consumer)
			}
			s.job().exits(3, c.want)
		})
	}
}
