// Package troupetest gives a unit test a real Troupe node.
//
//	func TestCheckout(t *testing.T) {
//		grid := troupetest.New(t)
//		...
//	}
//
// Each call starts a node of its own, so tests may run in parallel.
package troupetest
