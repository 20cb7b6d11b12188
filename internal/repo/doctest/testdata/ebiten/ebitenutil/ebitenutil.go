package ebitenutil

import "github.com/instep-netcode/instep/internal/repo/doctest/testdata/ebiten"

func DebugPrintAt(*ebiten.Image, string, int, int) {}
