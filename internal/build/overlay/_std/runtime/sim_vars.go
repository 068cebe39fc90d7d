package runtime

import (
	"internal/goarch"
	"unsafe"
)

// A simGroup is a set of package variables of which each process has its own
// copy. The variables hold one process's values at a time, and the scheduler
// swaps them as the thread passes from one process to another.
type simGroup struct {
	name    string
	vars    []simVar
	initial *simView // the values after package initialisation
	shown   *simView // whose values the variables hold
}

type simVar struct {
	addr unsafe.Pointer
	typ  *_type
}

// A simView is one process's copy of a group.
type simView struct {
	group  *simGroup
	values []unsafe.Pointer
}

var simGroups []*simGroup

// SimPartition adds the variables that pointers point at to a group. It is for
// package initialisation. No goroutine may wait on a lock among them that another
// process will release, as all copies share one address.
func SimPartition(name string, pointers ...any) {
	group := simFindGroup(name)
	if group == nil {
		group = &simGroup{name: name}
		simGroups = append(simGroups, group)
	}
	for i := range pointers {
		e := efaceOf(&pointers[i])
		group.vars = append(group.vars, simVar{e.data, (*ptrtype)(unsafe.Pointer(e._type)).Elem})
	}
}

func simFindGroup(name string) *simGroup {
	for _, group := range simGroups {
		if group.name == name {
			return group
		}
	}
	return nil
}

func simNewViews(names []string) (views []*simView) {
	for _, name := range names {
		group := simFindGroup(name)
		if group == nil {
			continue
		}
		if group.initial == nil {
			group.initial = group.copy(func(i int) unsafe.Pointer { return group.vars[i].addr })
		}
		views = append(views, group.copy(func(i int) unsafe.Pointer { return group.initial.values[i] }))
	}
	return views
}

func (group *simGroup) copy(from func(int) unsafe.Pointer) *simView {
	view := &simView{group, make([]unsafe.Pointer, len(group.vars))}
	for i, v := range group.vars {
		view.values[i] = newobject(v.typ)
		typedmemmove(v.typ, view.values[i], from(i))
	}
	return view
}

// showViews copies without write barriers, as no process runs during a collection.
//
//go:yeswritebarrierrec
func (p *SimProcess) showViews() {
	for _, view := range p.views {
		group := view.group
		if group.shown == view {
			continue
		}
		for i, v := range group.vars {
			if group.shown != nil && v.typ.Size_ == goarch.PtrSize && v.typ.Align_ == goarch.PtrSize {
				word := (*uintptr)(v.addr)
				*(*uintptr)(group.shown.values[i]), *word = *word, *(*uintptr)(view.values[i])
				continue
			}
			if group.shown != nil {
				memmove(group.shown.values[i], v.addr, v.typ.Size_)
			}
			memmove(v.addr, view.values[i], v.typ.Size_)
		}
		group.shown = view
	}
}
