package ptx

import (
	"fmt"
	"slices"
)

// A warp runs 32 threads in step. When a branch parts them it keeps a stack of
// paths, as GPUs before Volta did. Lanes that must wait for others at a shuffle or
// a barrier step aside, so nothing depends on where the paths happen to join.
type warp struct {
	block       *block
	firstThread int
	registers   []lanes
	local       segment

	paths   []path
	parked  []path
	running mask // neither parked nor exited
	pc      int  // of the current step
	budget  int64
}

// A path is a set of lanes that run together from pc until they reach join.
type path struct {
	pc, join int
	lanes    mask
}

// nowhere is the join of paths that meet only by exiting.
const nowhere = -1

func (b *block) startWarp(firstThread int) *warp {
	k := b.kernel
	w, ok := k.idleWarps.Get().(*warp)
	if !ok {
		w = &warp{registers: make([]lanes, k.registers), local: slices.Clone(k.local)}
		for value, r := range k.constants {
			w.registers[r].fill(wholeWarp, value)
		}
	}
	w.block, w.firstThread, w.budget = b, firstThread, b.launch.StepLimit
	w.running = wholeWarp >> max(0, firstThread+warpSize-b.launch.Block.volume())
	w.paths = append(w.paths, path{join: nowhere, lanes: w.running})
	w.local.forget()
	for _, p := range k.presets {
		p.set(w, &w.registers[p.register])
	}
	return w
}

func (w *warp) retire() {
	k := w.block.kernel
	w.block = nil
	k.idleWarps.Put(w)
}

// run returns when every lane has exited or is parked.
func (w *warp) run() error {
	for len(w.paths) > 0 {
		p := w.paths[len(w.paths)-1]
		w.paths = w.paths[:len(w.paths)-1]
		p.lanes &= w.running
		if err := w.follow(p); err != nil {
			return err
		}
	}
	return nil
}

// follow runs a path until it reaches its join or has no lanes left.
func (w *warp) follow(p path) error {
	steps, registers, counts := w.block.kernel.steps, w.registers, &w.block.counts
	for p.lanes != 0 && p.pc != p.join {
		s := &steps[p.pc]
		w.pc = p.pc
		p.pc++
		if s.counted {
			counts.WarpInstructions++
			counts.ThreadInstructions += p.lanes.count()
			if issued := w.block.issued; issued != nil {
				issued[w.pc]++
			}
			if w.budget--; w.budget < 0 {
				return w.fault(p.lanes.first(), ErrRunaway)
			}
		}
		active := p.lanes
		if s.guard != 0 {
			if s.negated {
				active &^= registers[s.guard].ballot()
			} else {
				active &= registers[s.guard].ballot()
			}
			if active == 0 {
				continue
			}
		}

		var err error
		switch s.kind {
		case computeStep:
			s.operation(&registers[s.d], &registers[s.a], &registers[s.b], &registers[s.c], active)
		case effectStep:
			err = s.effect(w, active)
		case collectiveStep:
			p.lanes, err = w.collect(s, p.lanes, active)
		case branchStep:
			p = w.branch(s, p, active)
		case barrierStep:
			w.park(active)
			p.lanes &^= active
		case exitStep:
			w.running &^= active
			p.lanes &^= active
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// branch returns the path to follow now, and stacks the others.
func (w *warp) branch(s *step, p path, taken mask) path {
	if taken == p.lanes {
		return path{s.target, p.join, taken}
	}
	if s.join != p.join {
		w.paths = append(w.paths, path{s.join, p.join, p.lanes})
	}
	w.paths = append(w.paths, path{s.target, s.join, taken})
	return path{p.pc, s.join, p.lanes &^ taken}
}

// collect runs a shuffle or a vote if all the lanes that it names have arrived, and
// otherwise parks those that have. It returns the lanes that go on from here.
func (w *warp) collect(s *step, current, active mask) (mask, error) {
	arrived := active | w.unpark()
	members := &w.registers[s.a]
	var named mask
	for lane := range arrived.all() {
		if m := mask(members[lane]); !m.has(lane) {
			return 0, w.fault(lane, fmt.Errorf("%w: the mask %#08x leaves out the thread itself", ErrAbsentLane, m))
		}
		named |= mask(members[lane])
	}
	if named != arrived {
		w.park(arrived)
		return current &^ active, nil
	}

	// Lanes that waited here give up their own joins for those of the current path.
	for i := range w.paths {
		if p := &w.paths[i]; p.lanes&active != 0 {
			p.lanes |= arrived
		} else {
			p.lanes &^= arrived
		}
	}
	return current | arrived, s.effect(w, arrived)
}

func (w *warp) park(arrived mask) {
	arrived |= w.unpark()
	w.running &^= arrived
	w.parked = append(w.parked, path{w.pc, nowhere, arrived})
}

// unpark wakes and returns the lanes that wait at the current step.
func (w *warp) unpark() mask {
	for i, p := range w.parked {
		if p.pc == w.pc {
			w.parked = slices.Delete(w.parked, i, i+1)
			w.running |= p.lanes
			return p.lanes
		}
	}
	return 0
}

// checkBarrier fails unless every lane of a warp that cannot run waits at one barrier.
func (w *warp) checkBarrier(barrier int) error {
	steps := w.block.kernel.steps
	for _, p := range w.parked {
		if s := &steps[p.pc]; s.kind == collectiveStep {
			w.pc = p.pc
			return w.fault(p.lanes.first(), fmt.Errorf("%w: the mask is %#08x, but only %#08x arrived",
				ErrAbsentLane, mask(w.registers[s.a][p.lanes.first()]), p.lanes))
		}
	}
	for _, p := range w.parked {
		if p.pc != barrier {
			w.pc = p.pc
			return w.fault(p.lanes.first(), fmt.Errorf("%w: other threads wait at line %d", ErrDeadlock, steps[barrier].line))
		}
	}
	return nil
}

func (w *warp) passBarrier() {
	w.pc = w.parked[0].pc
	w.paths = append(w.paths, path{w.pc + 1, nowhere, w.unpark()})
}

func (w *warp) thread(lane int) Dim { return w.block.launch.Block.position(w.firstThread + lane) }

func (w *warp) fault(lane int, err error) error {
	k := w.block.kernel
	return &Fault{Kernel: k.name, Line: k.steps[w.pc].line, Block: w.block.index, Thread: w.thread(lane), Err: err}
}
