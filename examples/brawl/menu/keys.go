package menu

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/instep-netcode/instep/examples/brawl/paint"
)

// Keys is what the player has done to the menus in one refresh, on any device.
type Keys struct {
	Down, Right  int // -1, 0 or 1
	Accept, Back bool
	Escape       bool // opens the menu in a match, where the buttons of Back and Accept fight
	Typed        []rune
	Erase        bool

	Pointer        paint.Point
	Moved, Clicked bool

	stick [2]int
}

// Poll reads the devices. Pixel is the width of a pixel of the screen on the page.
func (k *Keys) Poll(pixel float64) {
	pads := ebiten.AppendGamepadIDs(nil)
	pressed := func(key ebiten.Key, button ebiten.StandardGamepadButton) bool {
		return inpututil.IsKeyJustPressed(key) ||
			slices.ContainsFunc(pads, func(id ebiten.GamepadID) bool { return inpututil.IsStandardGamepadButtonJustPressed(id, button) })
	}
	k.Down = direction(pressed(ebiten.KeyArrowUp, ebiten.StandardGamepadButtonLeftTop), pressed(ebiten.KeyArrowDown, ebiten.StandardGamepadButtonLeftBottom))
	k.Right = direction(pressed(ebiten.KeyArrowLeft, ebiten.StandardGamepadButtonLeftLeft), pressed(ebiten.KeyArrowRight, ebiten.StandardGamepadButtonLeftRight))
	k.Accept = pressed(ebiten.KeyEnter, ebiten.StandardGamepadButtonRightBottom) || inpututil.IsKeyJustPressed(ebiten.KeyNumpadEnter)
	k.Back = pressed(ebiten.KeyEscape, ebiten.StandardGamepadButtonRightRight)
	k.Escape = pressed(ebiten.KeyEscape, ebiten.StandardGamepadButtonCenterRight)
	k.Typed, k.Erase = ebiten.AppendInputChars(k.Typed[:0]), inpututil.IsKeyJustPressed(ebiten.KeyBackspace)
	k.pollSticks(pads)

	x, y := ebiten.CursorPosition()
	pointer := paint.Pt(float64(x), float64(y)).Mul(pixel)
	k.Pointer, k.Moved, k.Clicked = pointer, pointer != k.Pointer, inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft)
}

// pollSticks counts the moment at which a stick is tilted as one press.
func (k *Keys) pollSticks(pads []ebiten.GamepadID) {
	steps := [2]*int{&k.Right, &k.Down}
	for i, axis := range [2]ebiten.StandardGamepadAxis{ebiten.StandardGamepadAxisLeftStickHorizontal, ebiten.StandardGamepadAxisLeftStickVertical} {
		tilt := 0
		for _, id := range pads {
			if value := ebiten.StandardGamepadAxisValue(id, axis); math.Abs(value) > 0.6 {
				tilt = direction(value < 0, value > 0)
			}
		}
		if tilt != k.stick[i] && tilt != 0 {
			*steps[i] = tilt
		}
		k.stick[i] = tilt
	}
}

func direction(less, more bool) int {
	switch {
	case less:
		return -1
	case more:
		return 1
	}
	return 0
}
