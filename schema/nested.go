package schema

// NestedField is a field of a Go struct that lies inside a JSON column. Documents hold only
// its Name, so the catalog keeps what OQL needs to find it by its Go name too.
type NestedField struct {
	// In numbers the struct that has the field, from 1. The column itself is the one field of struct 0.
	In    int    `json:"in,omitempty"`
	Name  string `json:"name,omitempty"`
	Field string `json:"field,omitempty"`
	// Layers lists the collections, outermost first, between the field and the struct numbered Holds, which is 0 for none.
	Layers string `json:"layers,omitempty"`
	Holds  int    `json:"holds,omitempty"`
}

// The letters of [NestedField.Layers].
const (
	ListLayer = "l"
	MapLayer  = "m"
)
