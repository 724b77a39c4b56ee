package keeper

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// seal keeps the rows of a primary that is handing over for the snapshots pinned on it,
// even if the copy is emptied. Its successor may have come too late to have their undo.
func (k *Keeper) seal() {
	k.entries.Seal()
	if !slices.Contains(k.sealed, k.entries) {
		k.sealed = append(k.sealed, k.entries)
	}
}

// Sealed returns rows that were sealed at or after a read-only snapshot, or nil. They need no lease and no waiting.
func (k *Keeper) Sealed(at schema.Version) *entries.Machine {
	for _, machine := range k.sealed {
		if 0 < at && at <= machine.Sealed() {
			return machine
		}
	}
	return nil
}

// answerSealed serves a read-only transaction's gets from sealed rows, if there are any for it.
func (k *Keeper) answerSealed(sender any, step *messages.Step) bool {
	machine := k.Sealed(schema.Version(step.At))
	if machine == nil || step.Number != 0 || step.Goal != messages.Step_STAGE {
		return false
	}
	k.config.Network.Answer(sender, machine.AnswerSealed(step))
	return true
}

// dropSealed lets go of the rows that no snapshot is old enough to want.
func (k *Keeper) dropSealed() {
	k.sealed = slices.DeleteFunc(k.sealed, func(machine *entries.Machine) bool { return machine.Sealed() < k.config.Clock.Horizon() })
}
