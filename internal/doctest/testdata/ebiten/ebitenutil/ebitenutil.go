package ebitenutil

import "github.com/instep-netcode/instep/internal/doctest/testdata/ebiten"

func DebugPrintAt(*ebiten.Image, string, int, int) {}
