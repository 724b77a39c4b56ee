// Package specs holds the Ginkgo specs of the whole product, which reach it only through its
// public interfaces: the client, the embeddable node and the command line.
package specs
