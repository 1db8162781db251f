package ptx

import "fmt"

func (d *decoder) emitCollective(e effect, members register) {
	d.emit(step{kind: collectiveStep, effect: e, a: members})
}

func (d *decoder) shuffle() {
	d.require(d.take("sync") && d.take("b32"))
	mode := d.choose("up", "down", "bfly", "idx")
	d.require(mode != "")
	dst, inRange := d.registerPair()
	value, selector, bounds, members := d.source(u32), d.source(u32), d.source(u32), d.source(u32)
	d.emitCollective(func(w *warp, active mask) error {
		r := w.registers
		values := r[value] // a copy, since dst may be the same register
		for lane := range active.all() {
			from, ok := shuffleSource(mode, lane, r[selector][lane], r[bounds][lane])
			if !mask(r[members][lane]).has(from) {
				return w.fault(lane, fmt.Errorf("%w: a shuffle reads lane %d, which is not in its mask", ErrAbsentLane, from))
			}
			r[dst][lane], r[inRange][lane] = values[from], fromBool(ok)
		}
		return nil
	}, members)
}

// shuffleSource returns the lane to read, which is lane itself if the one selected
// is out of range. bounds packs the lane bits that pick a group above a limit within it.
func shuffleSource(mode string, lane int, selector, bounds uint64) (from int, inRange bool) {
	n, groupBits, clamp := int(selector%warpSize), int(bounds>>8%warpSize), int(bounds%warpSize)
	start := lane & groupBits
	limit := start | clamp&^groupBits
	switch mode {
	case "up":
		from = lane - n
	case "down":
		from = lane + n
	case "bfly":
		from = lane ^ n
	default:
		from = start | n&^groupBits
	}
	if mode == "up" && from < limit || mode != "up" && from > limit {
		return lane, false
	}
	return from, true
}

var tallies = map[string]func(ayes, voters mask) uint64{
	"all":    func(ayes, voters mask) uint64 { return fromBool(ayes == voters) },
	"any":    func(ayes, _ mask) uint64 { return fromBool(ayes != 0) },
	"uni":    func(ayes, voters mask) uint64 { return fromBool(ayes == 0 || ayes == voters) },
	"ballot": func(ayes, _ mask) uint64 { return uint64(ayes) },
}

func (d *decoder) vote() {
	d.takeType()
	tally := tallies[d.choose("all", "any", "uni", "ballot")]
	d.require(tally != nil && d.take("sync"))
	dst, predicate, members := d.register(), d.source(pred), d.source(u32)
	d.emitCollective(func(w *warp, active mask) error {
		ayes := w.registers[predicate].ballot()
		for lane := range active.all() {
			voters := mask(w.registers[members][lane])
			w.registers[dst][lane] = tally(ayes&voters, voters)
		}
		return nil
	}, members)
}

func (d *decoder) activeMask() {
	d.require(d.take("b32"))
	dst := d.register()
	d.emitEffect(func(w *warp, active mask) error {
		w.registers[dst].fill(active, uint64(active))
		return nil
	})
}
