package check

import "github.com/seatrial/seatrial/clusters/internal/assign"

// Change is what an upgrade does to one machine. It has the machine's Hostname, Role and Group, its
// Fate, and the Causes of that. The field Changes of a [Plan] lists them.
type Change = assign.Change

// Cause is a field whose change makes machines join, leave or roll. It has a Path as a finding does,
// and the File and Line where the new config states the field, or else the block around it.
type Cause = assign.Cause

// Fate is what an upgrade does to a machine.
type Fate = assign.Fate

// The fates of a machine.
const (
	// Stays is a machine that keeps its role and its software.
	Stays = assign.Stays
	// Joins is a free machine that is installed and takes a role.
	Joins = assign.Joins
	// Leaves is a machine that gives up its role and is free afterwards.
	Leaves = assign.Leaves
	// Reimaged is a machine that leaves, is installed anew, and joins again.
	Reimaged = assign.Reimaged
	// Upgraded is a machine that is upgraded where it stands, under the strategy InPlace.
	Upgraded = assign.Upgraded
	// Waits is a machine whose group should roll, and lacks the spares for it.
	Waits = assign.Waits
)
