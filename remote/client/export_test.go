package client

// OpenLinks counts the client's connections.
func (g *Grid) OpenLinks() (count int) {
	for _, e := range g.routes.Load().known {
		for range e.links {
			count++
		}
	}
	return count
}
