package memory

const (
	// An account is granted this much, or its share of a small budget, even when the
	// budget is spent. Otherwise an operator could be starved into spilling row by row.
	floorBytes  = 1 << 20
	floorShares = 16
	// graceBytes is the floor for what cannot spill. It holds a batch or two, so that
	// a query does not fail over a few rows because its other operators came first.
	graceBytes = 4 << 20
	// maxAccountBytes keeps the row numbers and string offsets of any one operator within 32 bits.
	maxAccountBytes = 1 << 31
)

// Account is what one operator holds of a budget. The zero value holds nothing.
type Account struct {
	budget     *Budget
	held, peak int64
}

// Hold reports whether an operator that can spill may keep that many bytes in
// all. It never gets more than it leaves free, so there is room for the
// operators that start later, and for the copy that growing a slice makes.
func (a *Account) Hold(budget *Budget, bytes int) bool {
	return a.resize(budget, int64(bytes), min(floorBytes, budget.limit/floorShares), int64(bytes))
}

// Require is Hold for what cannot spill: it may use up the budget, and fails past it.
func (a *Account) Require(budget *Budget, bytes int, what string) error {
	if !a.resize(budget, int64(bytes), graceBytes, 0) {
		return budget.exhausted(what)
	}
	return nil
}

// Release gives back all that the account holds.
func (a *Account) Release() {
	if a.held != 0 {
		a.budget.Give(a.held)
	}
	a.Abandon()
}

// Abandon empties the account, but leaves what it held charged until the budget closes.
func (a *Account) Abandon() { a.budget, a.held = nil, 0 }

// Peak is the most that the account has held.
func (a *Account) Peak() int64 { return a.peak }

func (a *Account) resize(budget *Budget, bytes, floor, leave int64) bool {
	switch more := bytes - a.held; {
	case more == 0:
		return true
	case more < 0 || bytes <= floor:
		budget.force(more)
	case bytes > maxAccountBytes || !budget.take(more, leave):
		return false
	}
	a.budget, a.held, a.peak = budget, bytes, max(a.peak, bytes)
	return true
}
