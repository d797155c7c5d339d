package fragmenter

import (
	"fmt"
	"slices"
)

// link derives the sections, and each fragment's children, from the operators.
// It fails unless the fragments of each section form a tree and the sections
// form a DAG.
func (p *Plan) link() error {
	if err := p.findSections(); err != nil {
		return err
	}
	consumed := make([]bool, len(p.Fragments))
	for _, f := range p.Fragments {
		section := p.Sections[f.Section]
		if section.Fragments[0] != f.ID && !consumed[f.ID] {
			return fmt.Errorf("fragment %d: no remote source of an earlier fragment reads it", f.ID)
		}
		if err := p.findChildren(f, consumed); err != nil {
			return fmt.Errorf("fragment %d: %w", f.ID, err)
		}
	}
	for _, s := range p.Sections {
		slices.Sort(s.Needs)
	}
	if len(p.Sections) == 1 {
		return nil
	}
	order := p.Order()
	for _, s := range p.Sections {
		if !slices.Contains(order, s.ID) {
			return fmt.Errorf("section %d can never start: the sections that it needs form a cycle", s.ID)
		}
	}
	return nil
}

// findSections groups the fragments into sections, which are numbered in the
// order of their roots.
func (p *Plan) findSections() error {
	p.Sections = nil
	for _, f := range p.Fragments {
		finish, finishes := f.Root.Op.(*TempFinish)
		starts := int(f.Section) == len(p.Sections)
		switch {
		case f.Section < 0 || int(f.Section) > len(p.Sections):
			return fmt.Errorf("fragment %d: its section is %d, and the next new one is %d", f.ID, f.Section, len(p.Sections))
		case finishes != (starts && f.ID > 0):
			return fmt.Errorf("fragment %d: each section but 0 starts with a TempFinish, and no other fragment has one", f.ID)
		case finishes && (finish.Table < 1 || p.Writer(finish.Table) != nil):
			return fmt.Errorf("fragment %d: table %d needs a positive id that no other table has", f.ID, finish.Table)
		case finishes:
			p.Sections = append(p.Sections, &Section{ID: f.Section, Table: finish.Table})
		case starts:
			p.Sections = append(p.Sections, &Section{ID: f.Section})
		}
		p.Sections[f.Section].Fragments = append(p.Sections[f.Section].Fragments, f.ID)
	}
	return nil
}

// findChildren sets the children of f, and notes what its section needs.
func (p *Plan) findChildren(f *Fragment, consumed []bool) error {
	f.Children = nil
	section := p.Sections[f.Section]
	for n := range f.Root.All() {
		switch op := n.Op.(type) {
		case *RemoteSource:
			id := op.Fragment
			if id <= f.ID || int(id) >= len(p.Fragments) || p.Fragments[id].Section != f.Section || consumed[id] {
				return fmt.Errorf("a remote source reads fragment %d, which must be a later one of section %d that nothing else reads", id, f.Section)
			}
			consumed[id] = true
			f.Children = append(f.Children, id)
		case *TempScan:
			writer := p.Writer(op.Table)
			if writer == nil {
				return fmt.Errorf("no section writes table %d", op.Table)
			}
			f.Children = appendNew(f.Children, writer.Fragments[0])
			section.Needs = appendNew(section.Needs, writer.ID)
		}
	}
	return nil
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
