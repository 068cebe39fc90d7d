package schedule

// The acts of the kind versions. Variant says whether one member moves, or all that can.
const (
	Upgrade         Act = "upgrade"
	RollBack        Act = "roll back" // while the cluster's version allows it
	Downgrade       Act = "downgrade" // lowers the cluster's version first
	CancelDowngrade Act = "cancel downgrade"
)

func versionActs() []Act {
	return []Act{Upgrade, Upgrade, Upgrade, Upgrade, Upgrade, RollBack, RollBack, Downgrade, Downgrade, Downgrade, CancelDowngrade}
}

// ChangesVersion reports whether the act is of the kind versions.
func (a Act) ChangesVersion() bool {
	return a == Upgrade || a == RollBack || a == Downgrade || a == CancelDowngrade
}
