package schema

import "math"

// Version is a hybrid logical clock's time: the moment at which a write took
// effect, or as of which a snapshot reads.
type Version uint64

// Latest reads everything that has been applied.
const Latest Version = math.MaxUint64
