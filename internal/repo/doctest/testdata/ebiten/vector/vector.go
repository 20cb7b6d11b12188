package vector

import (
	"image/color"

	"github.com/instep-netcode/instep/internal/repo/doctest/testdata/ebiten"
)

func FillCircle(*ebiten.Image, float32, float32, float32, color.Color, bool) {}
