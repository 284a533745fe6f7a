// Package faults has only tests: whole jobs under seeded schedules of faults, which must give the calm run's bytes.
// They run on the fake clock of testing/synctest, so the real time limits cost nothing and a busy machine harms no message.
// See docs/cluster.md for the commands.
package faults
