package messages

// Writes reports whether the request may change entries.
func (r *KeyRequest) Writes() bool {
	return r.Operation != KeyRequest_GET && r.Operation != KeyRequest_CONTAINS
}

// Receipt is what a partition remembers of the request and its reply.
func (r *KeyRequest) Receipt(reply *KeyReply) *Receipt {
	return &Receipt{Client: r.Client, Sequence: r.Sequence, SettledBelow: r.SettledBelow, Count: reply.Count, Rows: reply.Rows}
}
