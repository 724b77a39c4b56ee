// Package cli is the troupe command line. A program whose main calls [Main] is the whole binary.
//
// Results go to standard output; logs, progress and errors go to standard error.
package cli
