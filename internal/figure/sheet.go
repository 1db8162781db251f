package figure

import (
	"bytes"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	panelsWidth = 10 * vg.Inch
	gap         = 4 * vg.Millimeter
)

// A Sheet is panels side by side.
type Sheet struct {
	Height vg.Length
	Panels []*plot.Plot
	Title  string       // optional
	Legend *plot.Legend // optional; it goes beside the panels, where it can hide no curve
}

// PNG returns the sheet as a PNG file.
func (s Sheet) PNG() ([]byte, error) {
	return s.render(vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(s.width(), s.Height), vgimg.UseDPI(120))})
}

// SVG returns the sheet as an SVG file.
func (s Sheet) SVG() ([]byte, error) { return s.render(vgsvg.New(s.width(), s.Height)) }

func (s Sheet) width() vg.Length {
	if s.Legend == nil {
		return panelsWidth
	}
	return panelsWidth + s.Legend.Rectangle(draw.Canvas{}).Size().X + gap
}

func (s Sheet) render(canvas vg.CanvasWriterTo) ([]byte, error) {
	// An empty plot paints the background, which SVG otherwise lacks, and the title.
	page := plot.New()
	page.HideAxes()
	area := draw.New(canvas)
	page.Draw(area)
	if s.Title != "" {
		area.FillText(page.Title.TextStyle, vg.Point{X: panelsWidth / 2, Y: s.Height - gap}, s.Title)
		area.Max.Y -= gap + page.Title.TextStyle.Height(s.Title)
	}
	if s.Legend != nil {
		s.Legend.Draw(draw.Crop(area, panelsWidth, 0, 0, -gap))
		area.Max.X = panelsWidth
	}
	tiles := draw.Tiles{Rows: 1, Cols: len(s.Panels), PadX: 2 * gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap}
	for column, panel := range s.Panels {
		panel.Draw(tiles.At(area, column, 0))
	}
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return file.Bytes(), err
}
