// Package metrics is what a node measures of itself. The SYS views and the HTTP port show it.
// It imports nothing of the actors, so any of them may record into it.
package metrics
