package keeper

// Measuring a copy visits all its chunks, so between ticks it is done only once
// the writes add up to a small share of the copy.
const (
	measureShare      = 64
	leastMeasureBytes = 16 << 10
)

// Bytes returns about how much memory the copy's data and its open transactions' writes take.
func (k *Keeper) Bytes() int {
	if k.unmeasured > max(leastMeasureBytes, k.measured/measureShare) {
		k.measure()
	}
	return k.measured + k.entries.WorkspaceBytes()
}

func (k *Keeper) measure() {
	k.measured, k.unmeasured = k.entries.Store().Bytes()+k.entries.FeedBytes(), 0
}
