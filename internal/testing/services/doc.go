// Package services gives tests a NATS server, an S3 bucket and a browser. Only tests import it.
//
// These variables name real servers:
//
//	SNEQ_TEST_NATS_URL        a nats-server started with -js
//	SNEQ_TEST_S3_URL          an S3 server, such as MinIO
//	SNEQ_TEST_S3_ACCESS_KEY   its credentials
//	SNEQ_TEST_S3_SECRET_KEY
//
// Without them a test gets a server in its own process, so the tests need only Go.
// When CI is set that fails the test instead, so that CI cannot pass without the real ones.
//
// SNEQ_TEST_CHROMIUM likewise names a browser, which is otherwise looked for on PATH.
package services
