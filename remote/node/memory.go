package node

import (
	"cmp"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// assumedMemory stands in on a system that does not tell.
const assumedMemory = 4 << 30

// AvailableMemory is the memory in bytes of the machine, or of the process's cgroup if that is less.
func AvailableMemory() int64 {
	available, err := memlimit.FromSystem()
	if err != nil {
		available = assumedMemory
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return int64(available)
}

// budgets divides the memory between the data, all queries together, and each query.
func (c Config) budgets(available int64) (data, work, query int64) {
	query = cmp.Or(c.QueryMemory, available/16)
	return cmp.Or(c.Memory, available/4*3), max(available/8, query), query
}
