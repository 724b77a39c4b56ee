package expr

import (
	"math"

	"github.com/troupe-db/troupe/schema"
)

func (r rounder) roundVector(n *callNode, out *schema.Vector, rows []int32) bool {
	v, places := n.operands[0], int64(0)
	if len(n.args) > 1 {
		given, isConstant := n.constant(1)
		if places = given.Int(); !isConstant || places < 0 || places >= int64(len(schema.PowersOfTen)) {
			return false
		}
	}
	switch {
	case v.Type.Kind.IsFloat() && places == 0:
		for i, f := range v.Floats {
			out.Floats[i] = r.toWhole(f) + 0 // Adding zero drops the sign of a negative zero.
		}
		return true
	case v.Type.Kind == schema.Double:
		unit := float64(schema.PowersOfTen[places])
		return combineRows(out.Floats, v.Floats, v.Floats, rows, func(f, _ float64) (float64, bool) {
			units, ok := r.floatInUnits(f, unit)
			return units/unit + 0, ok
		})
	case !v.IsPlainInts():
		return false
	case int64(v.Scale) <= places:
		return rescale(out, v, rows)
	default:
		out.Scale = int32(places)
		return r.dropDigits(out.Ints, v.Ints, v.Scale-out.Scale)
	}
}

// floatInUnits rounds f times a power of ten, going by the shortest decimal spelling of f.
//
// The product is inexact, so it serves only to find the nearest half. That has few enough
// digits to be the spelling of its own float, and comparing that with f tells the side exactly.
func (r rounder) floatInUnits(f, unit float64) (units float64, ok bool) {
	const fewDigits = 1e14
	half := math.RoundToEven(2*f*unit) / 2
	side := oneIf(f > half/unit) - oneIf(f < half/unit)
	return r.toWhole(half + float64(side)/4), math.Abs(half) < fewDigits
}

// dropDigits divides by a power of ten.
func (r rounder) dropDigits(out, values []int64, digits int32) (done bool) {
	if int(digits) >= len(schema.PowersOfTen) {
		return false
	}
	// All that matters of a remainder is its sign, and whether it reaches a half.
	steps := [...]int64{int64(r.toWhole(-0.5)), int64(r.toWhole(-0.25)), 0, int64(r.toWhole(0.25)), int64(r.toWhole(0.5))}
	unit := schema.PowersOfTen[digits]
	for i, n := range values[:len(out)] {
		twice := n % unit * 2
		out[i] = n/unit + steps[oneIf(twice > -unit)+oneIf(twice >= 0)+oneIf(twice > 0)+oneIf(twice >= unit)]
	}
	return true
}

// roundInto is CAST to an exact type of a declared scale, from a DOUBLE or from a decimal with more places.
func roundInto(out, v *schema.Vector, rows []int32) bool {
	switch {
	case out.Type.Scale == schema.AnyScale || int(out.Scale) >= len(schema.PowersOfTen):
		return false
	case v.Type.Kind != schema.Double:
		return v.IsPlainInts() && halfAway.dropDigits(out.Ints, v.Ints, v.Scale-out.Scale) && fitsType(out, rows)
	}
	unit := float64(schema.PowersOfTen[out.Scale])
	return every(rows, func(row int32) bool {
		units, ok := halfAway.floatInUnits(v.Floats[row], unit)
		out.Ints[row] = int64(units)
		return ok
	}) && fitsType(out, rows)
}
