// Command node is the troupe binary: a node, and the tools that work with a cluster.
package main

import "github.com/troupe-db/troupe/remote/cli"

func main() { cli.Main() }
