package nums

func unimported(s Ship) bool {
	return s.X > 1 && s.Y > 2 // want `bare 1` `bare 2`
}
