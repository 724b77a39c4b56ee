// Package harness starts clusters for specs, in this process or as real processes on
// loopback, and breaks them on request.
//
// Its functions fail the running spec rather than return errors, and undo their work when
// the spec ends, or its container if they were called in a BeforeAll.
package harness
