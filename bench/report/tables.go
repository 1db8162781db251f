package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	cpuHeading = `Times are median nanoseconds an item. A speed-up is the peer's time over distkern's.

| Workload | Device | Type | Items | Result | distkern | Fastest stock | Speed-up | Fastest tuned | Speed-up |
|---|---|---|--:|---|--:|--:|--:|--:|--:|
`
	hostHeading = `From the host, with transfers counted. Times are median nanoseconds an item, and the copy goes up and then back.

| Workload | Device | Type | Items | Result | distkern | GB/s | Of copy | Fastest peer | Lead |
|---|---|---|--:|---|--:|--:|--:|--:|--:|
`
	residentHeading = `On the GPU's own arrays. Times are median nanoseconds an item, and the copy is from device to device.

| Workload | Device | Type | Items | Result | distkern | GB/s | Of copy | Fastest peer | Lead | Peer, of copy | Goal |
|---|---|---|--:|---|--:|--:|--:|--:|--:|--:|---|
`
	rehearsalNote = "This was a rehearsal. Its times are a simulator's and mean nothing, so they are left out.\n"
)

// render gives each result of ours a line. The verdict comes last, where a terminal shows it.
func render(rows []row) string {
	var cpu, host, resident strings.Builder
	var standings []standing
	for _, ours := range rows {
		if ours.Peer != "" {
			continue
		}
		switch s := newStanding(ours, rows); {
		case ours.Host:
			host.WriteString(line(ours, s.cells()))
		case ours.resident():
			resident.WriteString(line(ours, append(s.cells(), s.peerShareCell(), s.verdict())))
			standings = append(standings, s)
		default:
			cpu.WriteString(line(ours, slices.Concat(
				peerCells(ours, fastestPeer(ours, rows, "stock")), peerCells(ours, fastestPeer(ours, rows, "tuned")))))
		}
	}

	var sections []string
	for _, table := range [][2]string{{cpuHeading, cpu.String()}, {hostHeading, host.String()}, {residentHeading, resident.String()}} {
		if heading, body := table[0], table[1]; body != "" {
			sections = append(sections, heading+body)
		}
	}
	if len(standings) > 0 {
		var summary strings.Builder
		for _, g := range goals {
			summary.WriteString(g.summary(standings))
		}
		sections = append(sections, summary.String())
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.Rehearsal }) {
		sections = append(sections, rehearsalNote)
	}
	return strings.Join(sections, "\n")
}

// line returns the cells that every table starts with, and then figures.
func line(ours row, figures []string) string {
	device, result, time := ours.Device, "reused", fmt.Sprintf("%.4g", ours.NsPerItem)
	if ours.Auto {
		device = "auto: " + device
	}
	if ours.Allocate {
		result = "allocated"
	}
	if ours.Rehearsal {
		time, figures = "not measured", make([]string, len(figures))
	}
	cells := append([]string{ours.label(), device, ours.DType, strconv.Itoa(ours.Items), result, time}, figures...)
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func peerCells(ours row, peer *row) []string {
	if peer == nil {
		return []string{"", ""}
	}
	return []string{fmt.Sprintf("%.4g (%s)", peer.NsPerItem, peer.Peer), fmt.Sprintf("%.2fx", peer.NsPerItem/ours.NsPerItem)}
}

func (s standing) cells() []string {
	share := ""
	if s.copied != nil {
		share = percent(s.share())
	}
	return append([]string{fmt.Sprintf("%.1f", s.Bandwidth()), share}, peerCells(s.row, s.peer)...)
}

func (s standing) peerShareCell() string {
	if s.copied == nil || s.peer == nil {
		return ""
	}
	return percent(s.peerShare())
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
