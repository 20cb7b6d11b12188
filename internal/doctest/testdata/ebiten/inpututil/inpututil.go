package inpututil

import "github.com/instep-netcode/instep/internal/doctest/testdata/ebiten"

func IsKeyJustPressed(ebiten.Key) bool { return false }
