package inpututil

import "github.com/instep-netcode/instep/internal/repo/doctest/testdata/ebiten"

func IsKeyJustPressed(ebiten.Key) bool { return false }
