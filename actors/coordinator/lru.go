package coordinator

import lru "github.com/hashicorp/golang-lru/v2"

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // It fails only for a size below 1.
	return cache
}

// getOrAdd returns the one value under a key, which starts as a zero V.
func getOrAdd[K comparable, V any](cache *lru.Cache[K, *V], key K) *V {
	if value, ok := cache.Get(key); ok {
		return value
	}
	added := new(V)
	if earlier, ok, _ := cache.PeekOrAdd(key, added); ok {
		return earlier
	}
	return added
}
