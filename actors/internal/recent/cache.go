// Package recent keeps the values that were used last, within a bound on their bytes.
package recent

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// leastValues is how many values a cache has room for at least: a larger one would push out too many others.
const leastValues = 8

// Cache is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mostBytes int

	mutex  sync.Mutex
	values *simplelru.LRU[K, weighed[V]]
	bytes  int
}

type weighed[V any] struct {
	value V
	bytes int
}

// New returns an empty cache.
func New[K comparable, V any](mostBytes int) *Cache[K, V] {
	c := &Cache[K, V]{mostBytes: mostBytes}
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(_ K, gone weighed[V]) { c.bytes -= gone.bytes }) // It fails only for a size below 1.
	return c
}

// Get finds a value, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found, ok := c.values.Get(key)
	return found.value, ok
}

// Add replaces a key's value with one that takes so many bytes, or with none if that is too many.
func (c *Cache[K, V]) Add(key K, value V, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.values.Remove(key); bytes > c.mostBytes/leastValues {
		return
	}
	c.values.Add(key, weighed[V]{value, bytes})
	for c.bytes += bytes; c.bytes > c.mostBytes; {
		c.values.RemoveOldest()
	}
}

// Clear drops every value.
func (c *Cache[K, V]) Clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.values.Purge()
}

// Len is the number of values.
func (c *Cache[K, V]) Len() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.values.Len()
}
